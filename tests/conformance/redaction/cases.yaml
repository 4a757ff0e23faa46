# «...» marks text that must be masked; all other text must be unchanged. No case contains a
# literal secret, so that secret scanners accept this file: {a20} is 20 generated letters and
# digits, {h32} is hexadecimal, {U16} is upper case, {d9} is digits, and {} is the empty string.

text:
  vendor tokens:
    - «band_a_{a32}» and «band_local_u_{a32}» and «thnv_a_{a20}»
    - «sk-{a48}», «sk-proj-{a20}_{a40}», «sk-ant-api03-{a80}», «sk-or-v1-{h64}»
    - «sk_live_{a24}» «rk_test_{a24}» «whsec_{a32}»
    - "keys:\n«ghp_{a36}»\n«github_pat_{a22}_{a59}»\t«gho_{a36}»"
    - «glpat-{a20}» «glrt-{a27}.{a9}»
    - «xoxb-{d12}-{d12}-{a24}» «xapp-1-{U11}-{d13}-{h64}» «xoxe.xoxp-1-{U60}»
    - («AKIA{U16}») «ASIA{U16}»
    - «AIza{a35}» «ya29.{a60}» «GOCSPX-{a28}» «1//0{a40}»
    - «hf_{a34}» «gsk_{a52}» «xai-{a80}» «r8_{a37}» «pplx-{a48}» «nvapi-{a64}»
    - «npm_{a36}» «pypi-AgE{a70}» «dckr_pat_{a27}» «rubygems_{h48}»
    - «SG.{a22}.{a43}» «shpat_{h32}» «dop_v1_{h64}» «dapi{h32}» «SK{h32}» «lin_api_{a40}»
    - «hvs.{a90}» «dp.pt.{a43}» «tskey-auth-{a12}-{a32}» «AGE-SECRET-KEY-1{U58}»
    - «pat{a14}.{h64}» «ops_eyJ{a250}» «sntrys_{a60}_{a43}» «ATATT3{a100}={U8}»
    - https://api.telegram.org/bot{d9}:«AA{a33}»/getMe
    - "{a14}.atlasv1.«{a67}» «{a3}8Q~{a34}»"
    - jwt «eyJ{a20}.eyJ{a40}.{a43}».
    - "«eyJ{a20}..{a16}.{a40}.{a22}»"
    - "\e[31m«ghp_{a36}»\e[0m"
    - next=%2F%3Fk%3D«ghp_{a36}»
    - 密钥«ghp_{a36}»。😀 «npm_{a36}»
  assignments:
    - password   = «{a10}»
    - password = «swordfish»
    - POSTGRES_PASSWORD=«mysecretpassword»
    - 'password: «{a6}!{a3}»'
    - 'password: «three words {a12}»'
    - password="«three words, {a8}»" user=ana
    - "db_pass = '«it {a8} works»'"
    - 'password = "«{a4}\"{a6}»"'
    - password=«ab,{a10}»
    - "export SECRET_KEY_BASE=«{h64}»\nexport PORT=3000"
    - AWS_SECRET_ACCESS_KEY=«{a20}/{a19}»
    - "GITHUB_TOKEN=«{h40}» STRIPE_KEY=«{a24}» API_KEY_2=«{a8}» DB_PASSWORD_PROD=«{a8}»"
    - 'clientSecret: "«{a20}»", apiKey := "«{a20}»", ''secret'' => ''«{a20}»'''
    - 'api_key: str = "«{a20}»"'
    - os.environ["API_KEY"] = "«{a20}»"
    - spring.datasource.password=«{a12}»
    - //registry.example/:_authToken=«{h32}»
    - "private_key: |\n  «{a40}\n  {a40}»\nport: 1"
    - <password>«{a12}»</password>
    - <add key="ClearTextPassword" value="«{a12}»" />
    - "- name: DB_PASSWORD\n  value: «{a12}»"
    - "{'password': '«{a12}»', 'user': 'ana'}"
    - '{"access_token":"«{a12}»","token_type":"bearer","next_page_token":"{a30}"}'
    - '{"auths":{"registry.example":{"auth":"«{a30}==»"}}}'
    - '[{"name":"API_KEY","value":"«{a12}»"},{"name":"PORT","value":"80"}]'
    - '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "«{a12}»"}'
    - '[["X-Api-Key","«{a12}»"],["Accept","text/html"]]'
    - "[(b'authorization', b'«Token {a12}»')]"
    - page_token={a20}&access_token=«{a20}»&limit=5
    - '{"route_key": "/orders?api_key=«{a12}»"}'
    - "passphrase: «correct horse battery staple»\nport: 1"
    - SECRET_KEY=«a(b&c;{a20}» DB_PASSWORD=«p@ss&word={a8}»
    - "password: «pa'ss{a8}»"
    - '{"password": «{d8}»'
    - "ENV API_KEY «{a20}»\nrequirepass «{a20}»"
    - "**Password:** «{a16}», API key: «{a20}», | secret | «{a20}» |"
    - "password:\n  «{a16}»"
    - next=%3Faccess_token%3D«{a20}»
    - sessionid=«{a32}» «{h32}»-us12
    - 'No: token=«abc123def»'
  markup and terminal output:
    - <wsse:Password Type="PasswordText">«{a12}»</wsse:Password>
    - <password><![CDATA[«{a6}<{a6}»]]></password>
    - "<key>APIKey</key>\n<string>«{a32}»</string>"
    - <name>db.password</name><value>«{a12}»</value>
    - <property name="password">«{a12}7»</property>
    - <label for="password">Password</label>
    - "password: &shared «{a12}»\nsecret: !!str «{a12}»"
    - "{&quot;password&quot;:&quot;«{a12}»&quot;}"
    - "\e[34;1m\"password\"\e[0m: \e[0;32m\"«{a12}»\"\e[0m"
    - "\e[01;31m\e[KPASSWORD\e[m\e[K=«{a12}»"
    - "tls.key: «LS0tLS1CRUdJTi{}BQUklWQVRF{a80}»\n.dockerconfigjson: «eyJhdXRo{}cyI6{a60}»"
    - get(url, auth=('ana', '«{a12}»')), HTTPBasicAuth("ana", "«{a12}»")
    - jdbc:oracle:thin:ana/«{a12}»@db:1521:orcl DB_PW=«{a12}»
    - "--- PASS: TestLogin2FA (0.00s)"
    - "id-token: write\npassword:  16 bytes\ntoken_address: 0x{h40}"
    - '{"cookie": "0.7.1", "tough-cookie": "^4.1.3"}'
    - "fn login(password: &str, pin: u8)\nconnect(password=pwd)\napi_key=api_key"
  headers:
    - 'Authorization: «Bearer {a30}»'
    - 'authorization: «Basic {a14}==»'
    - 'Authorization: «Token {h40}»'
    - 'Proxy-Authorization: «Negotiate {a40}»'
    - 'Authorization: «{a30}»'
    - "Authorization: «Digest username=\"ana\", response=\"{h32}\"»\nAccept: */*"
    - 'Authorization: «AWS4-HMAC-SHA256 Credential={U20}/20270101/s3, Signature={h64}»'
    - 'curl -H "Authorization: «ApiKey {a30}»" https://example.test'
    - "curl -H 'Cookie: «sid={a20}; theme=dark»' https://example.test"
    - "Set-Cookie: «session={a20}; Path=/; HttpOnly»\r\nServer: test"
    - 'X-Api-Key: «{a20}»'
    - sent Bearer «{a30}» upstream
  commands:
    - login --password «{a10}» --user ana
    - deploy --api-key=«{a20}» --token "«{a20}»"
    - '["login", "--password", "«swordfish»"]'
    - curl -s -u ana:«{a10}» https://example.test
    - mysql -u root -p«{a10}» orders
    - redis-cli -h cache -a «{a10}» ping
    - sshpass -p «{a10}» ssh host
    - docker login -u ana -p «{a10}» registry.example
    - machine example.test login ana password «{a10}»
    - CREATE USER ana WITH PASSWORD '«{a10}»';
    - CREATE USER ana IDENTIFIED BY '«{a10}»';
  URLs and connection strings:
    - postgres:{}//admin:«{a12}»@db/orders
    - redis:{}//:«{a6}@{a6}»@cache:6379/0
    - mongodb+srv:{}//ana:«{a6}%40{a6}»@cluster.example/db
    - https:{}//«{h40}»@git.example/repo.git
    - Server=db;User Id=ana;Password=«{a12}»;Encrypt=true
    - Driver={ODBC};Uid=ana;Pwd=«swordfish»;
    - AccountName=store;AccountKey=«{a86}==»;EndpointSuffix=example
    - https://s3.example/f?X-Amz-Expires=60&X-Amz-Signature=«{h64}»&X-Amz-Security-Token=«{a80}»
    - https://blob.example/f?sv=2027&sig=«{a40}%3D»&sp=r
    - https://maps.example/api?key=«{a30}»&q=Paris
    - https://hooks.{}slack.com/services/«T{U8}/B{U10}/{a24}»
    - https://discord.com/api/{}webhooks/«{d18}/{a68}»
    - https://acme.webhook.{}office.com/webhookb2/«{h32}@{h32}/IncomingWebhook/{h32}»
  private keys:
    - "before\n«-----BEGIN PRIV{}ATE KEY-----\n{a64}\n{a20}==\n-----END PRIV{}ATE KEY-----»\nafter"
    - "«-----BEGIN RSA PRIV{}ATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{U32}\n\n{a64}\n-----END RSA PRIV{}ATE KEY-----»"
    - "«-----BEGIN ENCRYPTED PRIV{}ATE KEY-----\r\n{a64}\r\n-----END ENCRYPTED PRIV{}ATE KEY-----»"
    - "«-----BEGIN OPENSSH PRIV{}ATE KEY-----\n{a70}\n{a70}»\n[output truncated]"
    - "«-----BEGIN PGP PRIV{}ATE KEY BLOCK-----\nVersion: 2\n\n{a64}\n={a4}\n-----END PGP PRIV{}ATE KEY BLOCK-----»"
    - "«---- BEGIN SSH2 ENCRYPTED PRIV{}ATE KEY ----\nComment: \"rsa-key\"\n{a64}\n---- END SSH2 ENCRYPTED PRIV{}ATE KEY ----»"
    - "Private-{}Lines: 2\n«{a64}\n{a30}=»\nPrivate-MAC: 00"
  prose:
    - Reset your password, then enter the token from the email.
    - 'The password: it must have twelve characters. The secret: nobody reads this.'
    - 'Password: required'
    - 'Authorization: required for all endpoints'
    - Use bearer authentication, or a Bearer token-based scheme.
    - 'Cookie: a small file that a browser stores'
    - Pass the --password flag, or --token TOKEN.
    - "Unexpected token: '}' at line 3"
    - 'Tests pass: 120, fail: 0. Author: Ana. Keywords: keys, tokens'
    - The sk-learn-compatible-estimator and task-{h32} use risk-assessment-framework-2027.
  source code:
    - token = get_token()
    - secret = SecretStr(stored or default)
    - "private_key: RsaPrivateKey\nauth = (unquote(user), unquote(word))"
    - 'print(f"password={password!r}"); authorization = "Basic " + encoded'
    - password = request.form["password"]
    - 'def connect(password: str, api_key: str | None = None, token: Optional[str] = None):'
    - client = Client(api_key=api_key, password=password)
    - "self.api_key = api_key\nself.password = password\nsecret = config.secret"
    - api_key = os.environ.get("API_KEY")
    - 'const accessToken = await fetchToken(); let password: string;'
    - 'const options = { apiKey: process.env.API_KEY, password: userPassword };'
    - 'password = input("Password: ")'
    - if password == expected or token === undefined
    - 'headers = {"Authorization": f"Bearer {token}"}'
    - 'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASSWORD"'
    - 'password: ${{ secrets.PASSWORD }}'
    - API_KEY=$API_KEY PASSWORD=${PASSWORD} SECRET=<your-secret> TOKEN=$(cat file)
    - postgres://ana:${PASSWORD}@db/orders
    - 'password = "" or None; required = ["password", "email"]'
    - "API_KEY=\nPORT=3000"
    - npm_config_registry hf_hub_download sk_buff_allocation_failure pattern_matching_engine
  identifiers:
    - 'max_tokens: 100, token_count=512, "input_tokens": 12000, tokenizer: gpt2-large'
    - commit {h40} sha256:{h64} id {h8}-{h4}-{h4}-{h4}-{h12}
    - next_page_token={a40} nextToken={a40} continuation_token={a40} doc_token={a27}
    - 'idempotency_key: {h32}, cache_key: {h32}, public_key: {a44}, session_id: {h32}'
    - password_file=/run/secrets/db token_url=https://example.test/oauth2/token secret_name=prod-db-1
    - PWD=/home/ana/project1 SSH_AUTH_SOCK=/tmp/agent.1234
    - https://example.test:8080/users/ana@example.test ssh://git@example.test/repo
    - "-----BEGIN PUBLIC KEY-----\n{a64}\n-----END PUBLIC KEY-----"
    - docker run -p 8080:80 mysql && mysql -u root -p orders
    - 'next page token: {a30}, after_token={a30}, password_policy: min-12-chars'
    - pk_live_{a24}

data:
  a key marks its value:
    - {password: "«three words {a8}»", user: ana}
    - {Authorization: "«Basic {a12}»", cookie: "«session={a12}»", Set-Cookie: ["«a={a12}»", "«b={a12}»"]}
    - {rows: [{clientSecret: "«{a12}»", x-api-key: "«{a12}»", token: "«{a20}»", slack_token: "«{a20}»"}]}
    - {cookies: {sid: "«{a20}»", theme: dark}, api_keys: ["«{a12}»"], password: {value: "«{a8}»"}}
    - {secrets: {db: "«{a16}»"}, credentials: {user: ana, region: us-east-1, pass: «swordfish»}}
  a name marks the value beside it:
    - [[Authorization, "«Token {a12}»"], [Accept, text/html]]
    - [Host, example.test, Cookie, "«sid={a12}»"]
    - [login, --password, «swordfish», --user, ana]
    - [{name: DB_PASSWORD, value: "«{a12}»"}, {name: PORT, value: "5432"}]
    - {Value: "«{a12}»", Key: api-key}
    - {cookies: [{name: sid, value: "«{a20}»", domain: www.example1.test}]}
  a secret in a string or a key:
    - {stdout: "keys:\n«ghp_{a36}»", other: fine}
    - {"«ghp_{a36}»": revoked}
    - {body: '{"log": "a\n«AKIA{U16}»", "password": "«{a8}»"}'}
  harmless values:
    - {next_page_token: "{a40}", doc_token: doc-4471, NextToken: "{a40}", item_token: item-4471}
    - {max_tokens: 4096, token: the, secret: false, password: null, api_key: "", has_password: "yes"}
    - {required: [password, email, api_key, DB_HOST], key: "reports/{h32}.csv", sort_key: "{h32}"}
    - {password: {type: string, description: The user's password}, cookie: chocolate chip}
    - {authorization: approved by finance, token_type: bearer, api_key: "${API_KEY}"}

provider keys:
  placeholders: [anything, lm-studio, not-needed, sk-no-key-required, EMPTY, placeholder,
    your-api-key-here, whatever, dummy_key, NOT_A_REAL_KEY, no key needed, <YOUR_API_KEY>, localhost,
    sk-xxxxxxxxxxxxxxxxxxxxxxxx, notNeeded, this-value-is-not-used-by-the-server]
  issued: ["sk-{a48}", "{h32}", "{a12}", "{h8}-{h4}-{h4}-{h4}-{h12}", qzjxkvbwpmfhgtrd, correct-horse-battery-staple]

# Each is registered as a password, and must be masked in every encoding that the test applies.
passwords: [swordfish, 'p@ss "w/ord"\1', "grüße+😀 {a6}", "line\n{a8}", "{h32}"]
