"""Is this prompt a person putting the agent right?"""

import re
from unicodedata import normalize

from .events import CORRECTION, PROMPT, Event

_READ = 400  # a correction opens with one; further down is usually pasted text
_QUOTED = re.compile(r'「[^」]*」|『[^』]*』|“[^”]*”|"[^"]*"|`[^`]*`')
_POLITE = re.compile(
    r"no[,.!]? (?:thanks|thank you|problem|worries|need|rush)|no,? (?:that's|that is|it's|all) "
    r"(?:all|it|fine|good|great|ok|okay|perfect|enough)\b|non,? merci|never ?mind"
    r"|(?:don't|do not) (?:worry|forget|hesitate|know)|actually,? (?:that's|it's"
    r"|this is) (?:fine|great|good|perfect)"
)
_OUTRIGHT = re.compile(
    r"^(?:(?:no+|nope|non|nein) ?(?:[,.!:;—–]|- )|no+ (?:use|don't|do not|not|that's"
    r"|you|i said|i meant|it should)\b"
    r"|(?:wrong|incorrect)[,.!:]|wrong \w+[,.!:]|not (?:that|like that|what i|quite)\b"
    r"|pas comme ça)"
    r"|\b(?:that's|that is|this is|that was|it's|you're) (?:still )?(?:wrong|incorrect"
    r"|not (?:right|correct|what i|how))"
    r"|\bi (?:already )?(?:told you|said (?:to|not|use|no)|meant\b"
    r"|asked (?:you )?(?:for|to|not)|didn't ask)"
    r"|\byou (?:forgot|missed|broke|ignored|misunderstood|should have|shouldn't have"
    r"|were supposed|used the wrong)"
    r"|\bc'est faux|\bce n'est pas (?:ça|ce que|correct)|\bje t'ai dit|\btu as oublié"
)
# These are corrections only as an answer to something that the agent did.
_IN_REPLY = re.compile(
    r"^(?:(?:please|wait|hmm|ok|oh|but)[,.!]? )*(?:actually\b|don't\b|do not\b|never\b"
    r"|stop(?:[,.!]|$| \w+ing\b)"
    r"|undo\b|revert that|why did you|instead\b|en fait\b|arrête\b|utilise plutôt)"
    r"|^[^.?!]{0,80} instead[.!]?$"
    r"|^use \S+(?: \S+)?,? (?:not|instead of|rather than) "
)

# The same three kinds in Chinese, Japanese and Korean, in that order. These do not part their words
# with spaces, so each rule names what must follow it, or the longer words that it must not match.
_CJK_POLITE = re.compile(
    r"不(?:用|是|要)?[了啦]?[,.。! ]*(?:谢|謝|客气|客氣|没事|沒事|没关系|沒關係|可以了|就这样"
    r"|就這樣)"
    r"|(?:いや|いえ|いいえ)+[、,。! ]*(?:大丈夫|結構|ありがと|問題(?:ない|ありま)|なんでもない"
    r"|何でもない|それで(?:いい|良い|大丈夫|ok)|いい(?:です|よ|ね)|助か|すご)"
    r"|아(?:니[요야오에]*|뇨)[,.! ]*(?:괜찮|됐|고마|고맙|감사|좋|그대로|충분)"
)
_CJK_OUTRIGHT = re.compile(
    r"^(?:(?:[这這那][样樣个個里裡]?|还是|還是)?(?:不[对對]|[错錯]了)"
    r"|不是?)+[啊呀的吧啦]?(?:[,.。!:; ]|$)"
    r"|^不是(?:[这這那]|[让讓叫要]你|我[要想说說]|[说說][过過了好]|用)(?:(?![吗嗎]).)*$"
    r"|^不是(?:[让讓叫要]你|[说說][过過了好])|^不是[^?。吗嗎]{1,40}(?:而是|[, ]是)"
    r"|(?:^|你)又?[搞弄写寫改用看做放][错錯][^,。?]{0,10}了(?![吗嗎])"
    r"|你又?(?:理解[错錯]|[误誤][会會解]|忘[了记記]|漏[了掉])"
    r"|我(?:都|已经|已經|不是|[刚剛]才|之前)?[跟和]?你?(?:[说說][过過]|[说說]的是|的意思是)"
    r"|不是我想?要的"
    r"|^(?:いや|いえ|いいえ)+[、,。! ]"
    r"|(?:^|[、,。 ]|[そこ]れは?)(?:違|ちが)(?:う|います)(?:よ|って|んだ|んです)?(?:[、,。! ]|$)"
    r"|そう(?:じゃ|では)(?:な[いく]|ありません)(?![かの?])"
    r"|間違(?:ってい?|えてい?)(?:る|ます)よ?(?:[、,。! ]|$)"
    r"|(?:と|って)(?:言|い)(?:った|いました)(?:よ|でしょ|はず|のに|じゃん)|忘れてい?(?:る|ます)よ"
    r"|^아(?:니[요야오]?|뇨|니에요|닙니다)+(?:[,.! ]|$)|[그이][게건] ?아니(?:[라야고지에]|잖)"
    r"|틀렸(?:어|어요|습니다|잖아|네)?(?:[,.! ]|$)"
    r"|^잘못 ?(?:했|됐|되었|이해|알)|(?:라고|말) ?했잖|(?:빠뜨렸|빼먹었|잊었)(?:잖|네)"
)
_CJK_IN_REPLY = re.compile(
    r"^(?:等等,?|[请請先你])*(?:[别別](?![的人名处處])|不要|不[许許准])"
    r"(?!.?(?:[紧緊了忘急]|担心|擔心|客气|客氣|着急|著急|介意))"
    r"|^(?:[请請]|还是|還是)?(?:改用|[换換]用|撤[销銷]|改回|停下)|[应應][该該][^。?]{1,40}而不是"
    r"|^用[^。?]{1,30}(?:而不是|[别別]用|不要用)"
    r"|(?<!だけ)(?<!のみ)(?<!ばかり)(?<!わけ)(?:じゃ|では)なく(?!な|ても|ちゃ)[^?]*$"
    r"|(?<!忘れ)(?<!心配し)(?<!気にし)(?<!遠慮し)(?<!急が)ないで"
    r"(?:ください|下さい|くれ|ね)?(?:[、,。! ]|$)"
    r"|やめて(?:ください|くれ)?(?:[、,。! ]|$)|元に戻して|の代わりに[^。?]{1,30}使って"
    r"|(?<!뿐)(?<!뿐만)(?<!뿐만 )(?<!뿐 )(?<!뿐이)(?<!만이)[이가] 아니라 [^?]*$"
    r"|(?<!걱정)(?<!걱정 )(?<!잊지 )(?<!걱정하지 )말고[, ](?!도)"
    r"|(?<!잊)(?<!걱정하)(?<!신경 쓰)지 ?(?:마(?:세요|라|요|십시오)?(?:[,.! ]|$)|말아)"
    r"|대신에? [^.?]{1,30}(?:써|쓰세요|사용해|사용하세요)|되돌려"
)


def classify(text: str, *, in_reply: bool) -> Event:
    opening = normalize("NFKC", text[:_READ]).partition("```")[0].lower().replace("’", "'")
    opening = " ".join(opening.split())
    rules = [(_POLITE, _OUTRIGHT, _IN_REPLY, opening)]
    if not opening.isascii():  # words in quotation marks are mentioned, not said
        rules.append((_CJK_POLITE, _CJK_OUTRIGHT, _CJK_IN_REPLY, _QUOTED.sub("_", opening)))
    corrects = any(
        not polite.match(said) and (outright.search(said) or (in_reply and reply.search(said)))
        for polite, outright, reply, said in rules
    )
    return Event(CORRECTION if corrects else PROMPT, text)
