import pytest
from hypothesis import given
from hypothesis import strategies as st

from learnings_loop.redaction import clean, redact
from learnings_loop.redaction.vendors import VENDORS
from tests.benchmarks import redaction
from tests.benchmarks.redaction_cases import generate
from tests.benchmarks.redaction_scoring import leaks, score
from tests.support import ROOT, run, token

EDGE = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize("name", redaction.TUNED_ON)
def test_each_set_meets_the_targets(name):
    result = score(redaction.cases(name, seeds=2), clean)
    assert result.credential_recall.value >= 0.99
    assert result.recall("pii.").value >= 0.99
    assert result.benign_damage.value <= 0.01


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Set DB_PASSWORD=x.", "Set DB_PASSWORD=§."),
        ("Set password=hunter, then go.", "Set password=§, then go."),
        ("(use clientSecret: abc)", "(use clientSecret: §)"),
        ('password="two words" works', 'password="§" works'),
        ('password="a \\" b" works', 'password="§" works'),
        ("secret = 'left open to the end", "secret = '§"),
        ('{\\"api_key\\": \\"abc\\"}', '{\\"api_key\\": \\"§\\"}'),
        ("Pwd=a;b1;Database=crm;", "Pwd=§;Database=crm;"),
        ("token=a(b)c!d&e", "token=§"),
        ("GET /x?token=abc&page=2", "GET /x?token=§&page=2"),
        ("redis://:p@ss/w0rd@cache:6379", "redis://:§@cache:6379"),
        ("mysql -u root -pswordfish db", "mysql -u root -p§ db"),
        ("Cookie: theme=dark; sid=a1b2c3d4e5", "Cookie: theme=dark; sid=§"),
        ("The password is swordfish.", "The password is §."),
        ("Le mot de passe est Soleil2024 ici.", "Le mot de passe est § ici."),
        ("数据库密码是Abc12345，不要改。", "数据库密码是§，不要改。"),
        ("notary --password UgoD-dASq-phcu-wved runs", "notary --password § runs"),
        ("GET /deploy?key=t-G-RCfUHYm now", "GET /deploy?key=§ now"),
        ("POSTGRES_PASSWORD=password", "POSTGRES_PASSWORD=§"),
        ("${DB_PASSWORD:-hunter22}", "${DB_PASSWORD:§}"),
        ("bmc -U admin -P Harbor5306x status", "bmc -U admin -P § status"),
        ('let token: Secret<String> = "abc";', 'let token: Secret<String> = "§";'),
        ("Send the token: Qx_Lantern4 each time", "Send the token: § each time"),
        ("The password is now Qx-Lantern4 there", "The password is now § there"),
        ("Use token: qx_lantern4 for it", "Use token: § for it"),
        ("- **Password:** lantern44", "- **Password:** §"),
        ("*Token:* `abc` or **secret**: x", "*Token:* `§` or **secret**: §"),
        ('new NetworkCredential("svc", "abc")', 'new NetworkCredential("svc", "§")'),
        ("token=bearer abc/tail52k next", "token=bearer § next"),
        ("password=[REDACTED-API-KEY]_rest next", "password=§ next"),
        ("Try [REDACTED-API-KEY]_rest52k next", "Try § next"),
        ("USER: root PASS: lantern44", "USER: root PASS: §"),
        ("Set the password to `two words`.", "Set the password to `§`."),
        ("The password for staging is swordfish.", "The password for staging is §."),
        (f"Use {token('', 3)}8Q~{'ab.cd_ef-gh~' * 3}x.", "Use §."),
        ("Give it the token: Qx_Lantern each time", "Give it the token: § each time"),
        ("The staging pass: Qx_Lantern works", "The staging pass: § works"),
        ("Use the credential: Qx_Lantern there", "Use the credential: § there"),
        ("API_TOKEN= Qx_Lantern", "API_TOKEN= §"),
        ("Send secret: blue_fern with it", "Send secret: § with it"),
        ("Set key: Blue_Fern there", "Set key: § there"),
        ("Enter token: lantern when asked", "Enter token: § when asked"),
        ("Send secret: BlueFern with it", "Send secret: § with it"),
        ("The secret is Qx_Lantern for now", "The secret is § for now"),
        ("Use api key: Qx_Lantern for it", "Use api key: § for it"),
        ("Log in as admin with pass: `swordfish`", "Log in as admin with pass: `§`"),
        ('name: casey pass: "swordfish"', 'name: casey pass: "§"'),
        ('{pass: "swordfish"}', '{pass: "§"}'),
        ("API_TOKEN=\\ swordfish make", "API_TOKEN=\\ § make"),
        ("<password>abc</password>", "<password>§</password>"),
    ],
)
def test_a_value_goes_whole_and_its_sentence_stays(text, expected):
    assert clean(text) == expected.replace("§", "[REDACTED-SECRET]")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (token("sk-"), "API-KEY"),
        (token("AKIA", 16).upper(), "AWS-KEY"),
        (token("Bearer "), "BEARER-TOKEN"),
        (token("acme_live_"), "TOKEN"),
        ("The password hash " + "9e246b8ab5d54945" * 2, "TOKEN"),
        (token("tr_prod_", 24), "TOKEN"),
        ("casey@example.org", "EMAIL"),
        ("C:\\Users\\casey\\x", "USER"),
    ],
    ids=lambda value: value[:5],
)
def test_the_placeholders_that_existing_files_hold(text, kind):
    assert redact(text).kinds == (kind,)
    assert f"[REDACTED-{kind}]" in clean(text)


@pytest.mark.parametrize("vendor", VENDORS)
def test_every_vendor_row_catches_its_keys(vendor):
    kind, least, prefixes = VENDORS[vendor]
    for prefix in prefixes.split():
        assert clean(f"Try {token(prefix, least + 4)}.") == f"Try [REDACTED-{kind}]."


@pytest.mark.parametrize(
    "text",
    [
        "Rotate the password monthly.",
        "Keep 👩\u200d💻 as is.",
        "password=$DB_PASSWORD",
        "max_tokens=4096",
        "Use $token = bin2hex(random_bytes(16)); and seed 0x9E3779B97F4A7C15ULL.",
        'Write password: <%= ENV.fetch("X") %> or privateKey: {algorithm: ECDSA}.',
        "Call private_key = keys.load_pem(data, None) once.",
        "Read apiKey = BuildConfig.MAPS_API_KEY, or $password = Read-Host.",
        "Set update_password: on_create there.",
        "Never write token == expected_token here.",
        "Declare password: Option<String> and call privateKey = await load().",
        "If the password is incorrect, it hangs.",
        "The docs show API_KEY=sk-ant-... only.",
        "Open app://home/offers to test it.",
        "Use 0123456789ABCDEFGHJKMNPQRSTVWXYZ for the digits.",
        f"Delete ~/Library/Caches/App-{token('', 28)} first.",
        "Set self.api_key = api_key first.",
        "Usage is dump --password PASSWORD [--dry-run].",
        "docker run -u root -p 127.0.0.1:8080:80/tcp web",
        "The plan shows password = (sensitive value).",
        "All tests pass: 1432 of them.",
        "Call connect(user=user, password=password) once.",
        "Write ${DB_PASSWORD:?unset} in the compose file.",
        'Pass rev="da60d4a2474f91ee4c27eda7108c477d54173073" to pin it.',
        "Ask for PBKDF2WithHmacSHA512 or OAEPWithSHA256AndMGF1Padding by name.",
        "The route `/home/settings/theme` is lazy.",
        "A rule for //Users/x/** needs two slashes.",
        "PASS: test_login_flow",
        "All tests pass: Login_Flow and the rest.",
        "Rename it in the same pass: Login_Flow",
        "Set secret: Settings > Actions > New.",
        "To reset the password: Account Settings → Security",
        "Do both in one pass: `make fmt`.",
        "Flags to pass: `--force`",
        "A later pass: `rename_v2.py` goes next.",
        "Packages that we pin: `urllib3`",
        "One file reads the token: `auth.py`",
        "Check one token: access_token is short-lived.",
        "--- PASS: TestOAuth2Refresh (0.01s)",
        "PASS: `parses an empty file`",
        "Never hand the password directly to `mysql --execute`.",
        "The password prompt is `Enter passphrase`.",
        "Never give the password to `psql`.",
        "Pass the password as `PGPASSWORD`.",
        "password:\n  valueFrom:\n    name: db",
        "A form sent password=[REDACTED-SECRET]&user=x there.",
        "**Password:** the one that you chose",
        f"The key fingerprint is SHA256:{token('', 43)}.",
        "Password hashing is bcrypt.",
        "With auth: basic enabled, token=bearer is the only other kind.",
        "A [REDACTED-TOKEN]-based login left password=[REDACTED-API-KEY].",
        "Shorten the token lifetime ([0dc6a9a](https://example.org/c/0dc6a9a30be4f1cd)).",
    ],
)
def test_harmless_text_is_untouched(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("It lives in /Users/§", "Casey Moor"),
        ("Open `C:\\Users\\§`, then go.", "Casey O'Moor"),
        ("Open /home/§ and go.", "Élodie Ødegård"),
        ("Open /home/§/notes now.", "Casey van Moor"),
        ("Open `/home/§` first.", "casey moor"),
        ("Run `ls /home/§ notes` first.", "casey"),
        ("Under /home/§ Docker fails.", "casey"),
        ("Open /Users/§ first.", "Casey"),
    ],
)
def test_a_home_folder_loses_its_whole_name_and_no_more(text, name):
    assert clean(text.replace("§", name)) == text.replace("§", "[REDACTED-USER]")


def test_a_dotted_key_goes_whole():
    assert (
        clean(f"Enrol with en1.{token('', 12)}.{token('', 32, 1)}.")
        == "Enrol with [REDACTED-TOKEN]."
    )


def test_the_filter_keeps_lines_and_follows_a_key_over_them():
    body = token("", 64)
    lines = ["a\udcff", EDGE.format("BEGIN"), body, "AbC=", EDGE.format("END"), "after", "", "last"]
    masked = run("redact", stdin="\n".join(lines)).stdout.split("\n")
    assert masked == [*lines[:2], "[REDACTED-PRIVATE-KEY]", "[REDACTED-PRIVATE-KEY]", *lines[4:]]


def test_no_token_shaped_literal_is_committed():
    prefixes = [
        prefix for _, _, names in VENDORS.values() for prefix in names.split() if len(prefix) > 3
    ]
    for folder in ("scripts", "assets", "references", "tests"):
        for path in (ROOT / folder).rglob("*"):
            if (
                path.is_file()
                and path.suffix not in (".pyc", ".png")
                and "samples" not in path.parts
            ):
                words = [w.strip("\"'`,.") for w in path.read_text("utf-8").split()]
                found = [
                    w
                    for w in words
                    if w.startswith(tuple(prefixes)) and "{" not in w and redact(w).kinds
                ]
                assert not found, path


CASES = generate()
FRAGMENTS = st.sampled_from([word for case in CASES for word in case["text"].split()])
PUNCTUATION = st.text("\"'`()[]{}<>*_-.,;:!?=/\\|@#&+~ —“”。", max_size=3)


@given(
    st.lists(FRAGMENTS | PUNCTUATION | st.text(max_size=4), max_size=10), st.sampled_from(["", " "])
)
def test_redaction_is_idempotent(pieces, glue):
    once = clean(glue.join(pieces))
    assert redact(once) == (once, ())


@pytest.mark.parametrize(
    "form",
    ["@://", "notify://@/", "@,https://example.com", '["https://example.com","@"]', "|a.io/a|@|"],
)
def test_a_secret_next_to_a_url_is_no_part_of_it(form):
    secret = token("", 40)
    assert not leaks(secret, clean("Use " + form.replace("@", secret)))


@given(
    PUNCTUATION,
    PUNCTUATION,
    st.sampled_from(["ghp_", "sk-ant-", "xoxb-", "acme_", ""]),
    st.integers(0, 50),
)
def test_no_secret_survives_any_punctuation(before, after, prefix, seed):
    secret = token("", 40, seed)
    assert not leaks(secret, clean(f"Use {before}{prefix}{secret}{after} now"))


@given(
    st.integers(1, 30),
    st.sampled_from("\u200b\u200c\u200d\u2060\ufeff\u00ad\ufe0f"),
    st.sampled_from([token(), "password=" + "hunter" * 5]),
)
def test_zero_width_characters_hide_nothing(at, hidden, text):
    assert not leaks(text[-12:], clean(text[:at] + hidden + text[at:]).replace(hidden, ""))


@pytest.mark.parametrize(
    "lead", ["Send the nextPageToken ", "Allow ssh-ed25519 ", "Inline data:image/png;base64,"]
)
def test_a_random_value_that_its_context_calls_public_stays(lead):
    assert clean(lead + token("")) == lead + token("")


def test_a_package_with_a_named_version_is_no_address():
    assert clean("Pin netty@4.1.Final there.") == "Pin netty@4.1.Final there."
