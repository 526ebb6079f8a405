"""Every value here is made up. Keys are put together at run time, so that no scanner takes them for real."""
# ruff: noqa: E501

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jizhu.text.masking import MASK, mask, secret_lines

RANDOM = "q7Zr2LmX9vTb4NcK8sWd1HyF6gJp3AeU5oRi0BxC"
LETTERS = "qhzrwlmxnvtbkncksswdlhyfggjpeaeuoorizbxc"
HEX = "9fceb02d0ae598e95dc970b74767f19372d61af8"

KEYS = [
    *(
        prefix + RANDOM
        for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "gsk_", "ghp_", "hf_", "npm_")
    ),
    *(
        prefix + RANDOM
        for prefix in ("github_pat_", "glpat-", "xoxb-12-", "AIza", "AKID", "tvly-", "123456789:AA")
    ),
    "sk-" + LETTERS,
    "sk-" + "x" * 40,
    "AKIA" + RANDOM.upper()[:16],
    "LTAI" + RANDOM[:20],
    "AGE-SECRET-KEY-1" + RANDOM.upper(),
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
]

# The value stands between « and ».
MARKED = f"""\
密码：«not-a-real-one»
密碼：«not-a-real-one»，別外傳
数据库密码是«Tr0ub4dor&3»，别告诉别人
WiFi 密码改成了 «kiln2026!»
路由器密码为：«admin888»。
账号 admin 密码 «abc12345»
门锁密码«884213»
密码是「«芝麻开门»」
密码：«ａｂｃ１２３４５»
密码（测试环境）：«hunter22»
邮箱授权码：«{LETTERS[:16]}»
飞书的 app secret 是 «{RANDOM}»
密钥＝«{HEX}»
- **Password:** «swordfish»
- **密码**：`«two words»`
password: «swordfish»
Password: «hunter22» (rotate in May)
the wifi password is «swordfish».
my password is «hunter2» so keep it safe
The password for the staging db is «p@ss,w0rd».
I changed the password to «Blue-Heron-7»
password was reset to "«open sesame»"
passphrase: «correct horse battery staple»
seed phrase: «{"apple river stone " * 3}cloud tiger lamp»
DB_PASSWORD=«s3cr3t» ./run
export OPENAI_API_KEY="«{HEX}»"
PGPASSWORD=«letmein1» psql
SMTP_PASS=«letmein1»
aws_secret_access_key = «{RANDOM[:20]}/{RANDOM[20:]}»
{{"user": "lin", "password": "«a b c d»", "port": 5432}}
{{"appSecret":"«{RANDOM}»","appId":"cli_a1"}}
api key: «not-a-real-one»
token: «{HEX}»
the deploy key is «{HEX}»
和风天气的key是«{HEX[:32]}»
my PIN is «4821»
postgres://lin:«p@ss-w0rd»@db.example.org:5432/app
redis://:«letmein»@cache
https://example.org/send?access_token=«{HEX}»&to=lin
https://example.org/login?password=«letmein1»&next=home
https://example.org/open-apis/bot/v2/hook/«{HEX}»
curl -H "Authorization: Bearer «{RANDOM}»" example.org
Authorization: Basic «bGluOmxldG1laW4=»
Cookie: «sid={HEX}; theme=dark»
curl -u lin:«letmein» example.org
mysql -u root -p«letmein» shop
sshpass -p '«let me in»' ssh -p 2222 kiln
redis-cli -h cache -a «letmein» ping
backup --password «letmein1» --all
Gmail app password: «abcd efgh ijkl mnop»
root密码«Abc@12345»
门禁密码 «2580#»
The wifi password is «correct horse battery staple»
账号 admin/«Passw0rd123»
use «Zebra!2026» as the password
«Heron_4410» 这个是后台密码
邮箱授权码 «QWERTYUIOPASDFGH»
| 搜索 | SerpAPI: «{HEX}{HEX[:24]}» |
密码从«123456»改成«654321»了
the password for the pdf that Ann sent is «holt1974q», for Ubuntu2204
pasword is «Drizzle_404»
帐号 lin 密吗 «wf123456»
for staging use deploy / «Vx9!tramline»
the password on the old laptop should be «marmalade»
医保卡的密码还是默认的«111111»
密码是«小猫吃鱼2027»
my debit pin is «2 2 8 1»
行李箱密码锁是«748»
the hotel safe is set to «1123».
进小区要输«1357#»
SECRET_KEY_BASE=«{HEX}»
smtp.login("bot@example.org", "«letmein»")
| 密码 | «abc12345» |""".split("\n")
MARKED += [
    "### 邮件授权码\n- QQ邮箱: «qwhzkdnvbtrplmxa»\n- 端口: 4650\n## 其他\n- 机型: Pixel8Pro",
    "密码：\n«hunter22»\n下一行",
    "| 系统 | 账号 | 密码 |\r\n|---|---|---|\r\n| NAS | admin | «swordfish» |\r\n| 博客 | lin | 见保险箱 |\r\n\r\n| a | b | cdefg |",
    f"-----BEGIN OPENSSH PRIVATE KEY-----\n«{RANDOM}»\n«{RANDOM}»\n«Ab==»\n-----END OPENSSH PRIVATE KEY-----\nafter",
    f"-----BEGIN RSA PRIVATE KEY-----\r\n«{RANDOM}»\r\n\r\nthe paste was cut off",
    f'"-----BEGIN PRIVATE KEY-----\\n«{RANDOM}»\\n-----END PRIVATE KEY-----\\n"',
]

HARMLESS = f"""\
fixed in commit {HEX}
sha256: {HEX}{HEX[:24]}
request 3f2b8c1e-7a4d-4e0b-9c55-1d2e3f4a5b6c failed
gate code 4471
the door is 2040 mm tall, and locker 2231 is mine
部门预算按12000算
密码是2024年设的
密码强度校验用zxcvbn4
Nightowl#4821 put =Sheet1!B12 and Recall@10 in the R&D2026 sheet
GPIO pin = 1234
LED_PIN=1013
Pin: 560001 (Bangalore)
token: USDT-TRC20
引脚 pin: 1013
password ticket is HELP-20931
see sk-learn-upgrade-notes-for-march and task-{HEX}
密码在 1Password 里
密码是1Password里那个
密码：见保险箱
密码每90天换一次
密码 2026-03-04 改过
密钥只放环境变量，不写进日志和聊天
密钥：~/.ssh/id_ed25519
密钥用 ed25519
Password: stored in the vault
password: required
see password_reset_2026 and 密码-2026版
key-rotation-2026-03, token_count2026
the password is wrong.
The password was changed.
the password is the same as before
Use a password manager, and a password of 16 characters.
password reset emails go out at 09:00
send the password to lin@example.org
I gave the password to Maria.
password: ********
password: <your password>
API_KEY=$OPENAI_API_KEY
api_key: ${{KILN_KEY}}
api_key = os.environ["KILN_KEY"]
API key: OPENAI_API_KEY
key_env = "EMBEDDING_KEY"
max_tokens=4096, token: 6000, token 上限是 128000
token budget: 6000
the secret is patience
The key is consistency.
key: user-profile-cache-2026-v2
public key: {RANDOM}
sessionKey: agent:main:telegram:group:100
pin the version to 1234, and pin 13 is the LED
pwd: /home/lin
tests pass: 1200
https://example.org:8443/a@b?key=title
postgres://user:password@host/db
ssh -p 2222 kiln; mysql -u root -p shop
Bearer tokens expire hourly
- nas: age:{RANDOM}
- nas password: age:{RANDOM}
a key starts with -----BEGIN PRIVATE KEY----- and so on""".split("\n")
HARMLESS += ["## Password:\n- rotate it yearly", "| model | token |\n|---|---|\n| small | 128000 |"]


@pytest.mark.parametrize("key", KEYS)
def test_a_vendors_key_is_masked_wherever_it_stands(key):
    assert mask(f"用{key}部署, `{key}`, commit {HEX}") == f"用{MASK}部署, `{MASK}`, commit {HEX}"


@pytest.mark.parametrize("marked", MARKED)
def test_the_value_alone_is_masked(marked):
    pieces = marked.replace("»", "«").split("«")
    expected = MASK.join(pieces[::2])
    assert mask("".join(pieces)) == expected
    assert secret_lines(expected) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_about_secrets_and_other_long_values_are_left_alone(text):
    assert mask(text) == text


def test_masked_json_is_still_json():
    entry = {"content": '密码：hunter22\n然后 password: "swordfish"', "api_key": RANDOM, "n": 1}
    masked = json.loads(mask(json.dumps(entry, ensure_ascii=False)))
    assert masked == {"content": f'密码：{MASK}\n然后 password: "{MASK}"', "api_key": MASK, "n": 1}


def test_secret_lines_counts_line_feeds_only():
    assert secret_lines(f"a\x0cb\r\n密码：hunter22\r\nİ plain\nİİİ token={HEX}") == [2, 4]


@given(st.lists(st.sampled_from([*KEYS, *MARKED, *HARMLESS, "\n", " ", '"', "|", "密码", "："]), max_size=6))
def test_masking_keeps_every_line_in_its_place(pieces):
    text = "".join(pieces).replace("«", "").replace("»", "")
    assert mask(text).count("\n") == text.count("\n")
