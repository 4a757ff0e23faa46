# The shapes of secrets. docs/redaction.md describes the result, and
# tests/conformance/redaction/cases.yaml holds both SDKs to it.
#
# Patterns use the syntax that Python and JavaScript share, with ASCII classes. Whitespace outside a
# character class is ignored, and <<name>> inserts a fragment. To keep redaction linear, a pattern
# must not fail after an unbounded repetition that can span another occurrence of its keyword.

fragments:
  quote: (?:\\{0,7}["'])
  end: (?![^\s"'\\])
  space: (?:\s|\\{1,4}[rn]){0,40}
  line_break: (?:\r?\n | (?:\\{1,4}r)?\\{1,4}n)
  line_end: (?=[ \t]{0,8} (?:[\r\n"'\#] | \\{1,4}[rn"] | $))
  identifier: '[A-Za-z_][A-Za-z_]{0,60}'
  compound_identifier: (?:[a-z]{0,30}_[a-z_]{1,60} | [a-z]{1,30}[A-Z][a-z][A-Za-z]{0,60} | [A-Z]{1,30}_[A-Z_]{1,60})
  # A string literal's content: plain, inside a JSON string, or nested deeper. The lookahead rejects
  # a closing quote, as in input("Password: ").
  quoted_value: >-
    (?:[bru@] | \"\" | '')? (?!<<quote>> [),;:}\]]{0,3} (?:[\s"] | \\[nr"] | $))
    (?: " ((?:[^"\\\n]+ | \\.){1,999})
      | ' ((?:[^'\\\n]+ | \\. | ''){1,999})
      | ` (?![A-Za-z_.]{1,60}`) ([^`\s]{1,200}) `
      | \\" ((?:[^"\\\n]+ | \\\\(?:\\.|[^"\\]) | \\[^"\\]){1,999})
      | \\{1,7}["'] ([^\\\n]+) )
  # An unquoted expression, type or keyword.
  expression: >-
    (?: [A-Za-z_][\w.?:]{0,80} (?:\((?!\w{1,40}<<line_end>>) | \[["'\\A-Za-z_] | \[\d{0,3}\] | <[A-Za-z])
      | (?:self|this|os|process|env|config|settings|args|options|req|request)\.[A-Za-z_]
      | <<identifier>> (?:\??\.<<identifier>>){1,8} (?![\w.@-])
      | (?i:none|null|nil|undefined|true|false|yes|no|str|string|int|bool|boolean|number|bytes|any
           |secretstr|required|optional|unset|await|new|lambda|function) (?![^\s,;)\]}|?"'\\.])
      | \([A-Za-z_]{1,30}[():.] | \*\*[ ] | [bfr]["'] | \{[a-z_.]{1,40}(?:![rs])?\}
      | [(\[{] (?:[\s)\]}"'\\{] | $) | [=>|:~-]{1,2} <<end>> )
  # It ends at a separator only where another field follows, since a password may contain one.
  bare_value: >-
    (?!<<expression>>)
    ((?:[^\s"'`\\,;&<)\]}]+ | [,;&<)\]}'](?![ ]?[\w.-]{1,40}(?:[ ]\w{1,20})?[=:])(?=[\w!@\#$%^*+]) | \\(?![nrtu"'\\])){1,999})
  # Where spaces surround the operator, an identifier in code and the start of a sentence are no value.
  code_or_prose: >-
    (?: <<compound_identifier>> (?![\w@!$%*+/=-])
      | (?:[A-Z][a-z]{1,14}){3,8} (?![\w@!$%*+/=-])
      | (?i:password|token|secret|key|value|auth) (?![\w@!$%*+/=-]) | \d{1,6}[ ]bytes | &str\b
      | <<identifier>> (?:[,)] (?!\w) | [;.:?] <<end>> | [ ][=|?{+(] | [ ](?!\w{1,40}=)[A-Za-z`"'\d]) )
  # Several words to the end of the line. The last has a digit, or none is typical of a sentence.
  passphrase: >-
    ( (?:[A-Za-z]{1,20}[ ]){1,5} (?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])\w{6,80}
    | (?:(?!(?:an?|the|is|are|was|be|to|of|or|and|for|in|on|if|not?|as|by|with|from|it|must|should|too|your|please|try|await|new)\b)
        [a-z]{2,12}(?:[ ]|\b)){3,8} (?<![ ]) ) <<line_end>>
  # Random enough to be a secret even where no operator precedes it.
  generated_value: (?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z]) (?!\w{0,40}(?:[A-Z][a-z]{3,14}){3}\b) ([A-Za-z0-9+/]{10}[\w+/=-]{2,})
  loose_separator: (?:[ \t*`|:=]{1,8} (?:is:?[ ])? ["'`]? | <<quote>>?:[ ]?<<line_break>>[ \t]{1,40}<<quote>>? | %3[Dd])
  terminal_color: (?:(?:\x1b|\\{1,4}u001[bB])\[[\d;]{0,16}[mK])
  # The rest of a header's line, with the quoted strings of its parameters.
  header_rest: (?:=<<quote>>[^\r\n"'\\]{1,999}<<quote>>(?=[,;\s"'\\]|$) | [^\r\n"'\\=]+ | =){1,999}
  # Not a word: it has a digit, a symbol, a capital after a small letter, or is long.
  credential: (?=[\w.~+/=:%|-]{6}) (?=[A-Za-z]{0,20}(?:[\d+/=%] | [a-z][A-Z] | [A-Z]{6} | [_.:~-]\w) | [A-Za-z]{16}) ([\w.~+/=:%|-]+)
  shell_words: (?:(?![|;&])\S{0,500}(?:[ ]{1,8}(?![ ]) | (?<=\\)\n)){0,16}?
  shell_value: (?:<<quoted_value>> | (?!-)([^\s"'\\;|&]+))

# A token is a prefix, at the start of a word, and a body. Its first 16 characters are in [\w.~+/-].
tokens:
  - body: '[\w-]{12,}(?:\.[\w-]{8,}){0,3}'
    prefixes:
      Band: [band_a_, band_u_, band_local_a_, band_local_u_, thnv_a_, thnv_u_]
      Anthropic, OpenAI, OpenRouter: [sk-ant-, sk-proj-, sk-svcacct-, sk-admin-, sk-or-]
      GitHub: [ghp_, gho_, ghs_, ghu_, ghr_, github_pat_]
      GitLab: [glpat-, glptt-, glrt-, gldt-, glft-, glcbt-, glimt-, gloas-, glsoat-, glffct-, glagent-, GR1348941]
      Google: [AIza, GOCSPX-]
      Slack: [xoxa-, xoxb-, xoxc-, xoxd-, xoxe-, xoxo-, xoxp-, xoxr-, xoxs-, xoxe.xoxb-, xoxe.xoxp-, xapp-]
  - body: (?![a-z]{1,14}(?:-[a-z]{1,14}){1,9}(?![\w-])) [\w-]{13,}
    prefixes:
      OpenAI and compatible services: [sk-]
  - body: '[A-Za-z0-9]{10,}[\w+/=-]*'
    prefixes:
      Stripe: [sk_live_, sk_test_, sk_prod_, rk_live_, rk_test_, rk_prod_, whsec_]
  - body: '[A-Z0-9]{16}(?![A-Za-z0-9])'
    prefixes:
      AWS: [AKIA, ASIA, ABIA, ACCA]
  # Short prefixes that identifiers have too, so the body has no separator at its start.
  - body: '[A-Za-z0-9]{20,}[\w-]*'
    prefixes:
      Model providers: [hf_, api_org_, gsk_, xai-, r8_, pplx-, csk-, sk_]
      Registries: [npm_, rubygems_, CLOJARS_, AKCp, cmVmdGtu]
      Shopify: [shpat_, shpca_, shppa_, shpss_]
      DigitalOcean: [dop_v1_, doo_v1_, dor_v1_]
      Linear, Notion, Postman, Readme: [lin_api_, lin_oauth_, ntn_, PMAK-, rdme_]
      New Relic, Sentry, Grafana, SonarQube: [NRAK-, NRII-, sntryu_, glsa_, squ_, sqp_, sqa_]
      Pulumi, Prefect, Supabase, Netlify, Buildkite: [pul-, pnu_, sbp_, nfp_, bkua_]
      Brevo, Shippo, EasyPost, Alibaba, Adobe: [xkeysib-, shippo_live_, shippo_test_, EZAK, EZTK, LTAI, p8e-]
      age: [AGE-SECRET-KEY-1]
  - body: (?=[a-z_.-]{0,30}[A-Z0-9]|[a-z]{20}) [\w-]{20}[\w=-]* (?:\.[\w=-]{8,}){0,3}
    prefixes:
      Model providers: [nvapi-, tvly-, lsv2_pt_, lsv2_sk_, pcsk_]
      Google OAuth: [ya29., ya29.c., 1//0]
      Vault, Doppler: [hvs., hvb., hvr., dp.pt., dp.st., dp.sa., dp.ct.]
      Registries: [pypi-AgE, dckr_pat_, dckr_oat_]
      SendGrid, Square, Atlassian, Figma, Typeform: [SG., sq0atp-, sq0csp-, ATATT3, ATCTT3, figd_, tfp_]
      PlanetScale, Supabase: [pscale_tkn_, pscale_pw_, pscale_oauth_, sb_secret_]
      Tailscale, Heroku, Fly, OpenShift, Sourcegraph: [tskey-, HRKU-, fo1_, sha256~, sgp_]
      Dynatrace, Duffel, CircleCI, HubSpot: [dt0c01., duffel_live_, duffel_test_, CCIPAT_, pat-na1-, pat-eu1-]
  - body: '[A-Za-z0-9+/]{30}[\w+/=-]*'
    prefixes:
      1Password, Grafana, Sentry, Fly, Bedrock: [ops_eyJ, glc_, eyJrIjoi, sntrys_, fm2_, fm1a_, fm1r_, ABSK]
      Base64 of a private key or a Docker login, as in a Kubernetes secret:
        [LS0tLS1CRUdJTiBQUklWQVRF, LS0tLS1CRUdJTiBSU0EgUFJJ, LS0tLS1CRUdJTiBFQyBQUklW, LS0tLS1CRUdJTiBPUEVOU1NI, eyJhdXRocyI6]
  - body: '[0-9a-f]{32}(?:-\d)?(?!\w)'
    prefixes:
      Databricks, Twilio: [dapi, SK]
  - body: '[A-Za-z0-9]{14}\.[0-9a-f]{64}'
    prefixes:
      Airtable: [pat]
  - body: (?<![_-]eyJ) [\w-]{8,} \. [\w-]* \. [\w-]* (?:\.[\w-]+\.[\w-]+)? (?<!\.\.)
    prefixes:
      JSON Web Token: [eyJ]
# One character, or an escape that ends in a letter or digit: \n, \u003d, %3D, or a terminal colour.
token_boundary: '[^A-Za-z0-9] (?: (?<=[\\%\[;]) (?:[nrtbf] | u[0-9A-Fa-f]{4} | x?[0-9][0-9A-Fa-f] | \d{0,2}m) | )'

# A pattern is matched right after a keyword, which is found in any case. Its groups are the secret.
shapes:
  private key in PEM, OpenSSH, PGP or SSH2 armour:
    keywords: ["begin "]
    pattern: >-
      (?<=(----[ -]BEGIN[ ])) ([A-Z0-9 ]{0,40} (?:PRIVATE|SECRET)[ ]KEY (?:[ ]BLOCK)? [ -]----
      (?: (?:[^-] | -(?!---)){0,20000} ----[ -]END[ ][A-Z0-9 ]{1,60}-{4,5}
        | (?:(?:\s|\\{1,4}[rn]){1,9} (?:[\w-]{1,20}:[ ][^\r\n\\"]{1,200} | [A-Za-z0-9+/=]{16,})){0,999} ))
  PuTTY private key:
    keywords: ["e-lines:"]
    pattern: (?<=Private-Lines:) [ ]\d{1,4} <<line_break>> ([A-Za-z0-9+/=]+ (?:<<line_break>> [A-Za-z0-9+/=]+ (?![\w-])){0,999})
  password in a URL:
    keywords: ["://"]
    pattern: >-
      [^\s:/?\#"'\\]{0,100} : (?!\d{1,5}[/?\#,]) ((?:[^\s/"\\]{1,200} | [^\s@:"\\]{1,200})) (?=@[\w\[/.-])
  token as a URL's user:
    keywords: ["://"]
    pattern: ((?=[A-Za-z_-]{0,40}\d)[\w-]{20,200}) :? @
  webhook:
    keywords: [hook]
    pattern: >-
      (?: s\.slack\.com\\?/(?:services|workflows|triggers) | s\.zapier\.com/hooks/catch
        | \.office\.com\\?/webhook(?:b2)? | (?<=/api/webhook)s(?=/\d{15}) ) \\?/ ((?:[\w@/-]|\\/){16,999})
  signed URL:
    keywords: [sig]
    pattern: (?:(?<![A-Za-z]sig)|(?<=u0026sig)) (?:nature)? = ([\w%+/=~.-]{16,})
  key in a query string:
    keywords: [key]
    pattern: (?<=[?&]key) = ((?=[A-Za-z_-]{0,40}\d)[\w-]{16,}) (?![./])
  key with a name of several words:
    keywords: [key]
    pattern: (?i:(?<=api[ ]key) | (?<=(?:access|secret)[ ]key) | (?<=(?:private|license)[ ]key)) <<loose_separator>> <<generated_value>>
  Authorization header:
    keywords: [auth]
    pattern: >-
      (?i:orization) [ \t]{0,8}[:=][ \t]{0,8} (?!<<expression>>)
      (?: ([A-Za-z][\w-]{0,30})[ ]{1,8} (?: ([\w-]{1,30}(?==[^=\s"']|=<<quote>>\w) <<header_rest>>) | <<credential>> )
        | ((?i:basic|bearer|token)[ ]\w{4,}) <<line_end>>
        | (?!<<compound_identifier>>[;,)]) <<credential>> )
  user and password as a pair in code:
    keywords: [auth]
    pattern: (?:= | (?<=BasicAuth) | (?<=DigestAuth)) \( <<quote>> [^"'\\\n]{1,100} <<quote>> ,[ ]? <<quoted_value>>
  Oracle's JDBC URL:
    keywords: [":thin:"]
    pattern: \w{1,60} / ([^\s@]{1,200}) @
  bearer token:
    keywords: [bearer]
    pattern: (?:[ ]|%20) (?=[\w.~+/=-]{12}) (?![a-z]{1,14}(?:[_-][a-z]{1,14}){0,4}(?![\w+/=-])) ([\w.~+/=-]+)
  Cookie or Set-Cookie header:
    keywords: [cookie]
    pattern: '[ \t]{0,8}:[ \t]{0,8} ([\w.%$-]{1,100}(?==) <<header_rest>>)'
  curl's user and cookies:
    keywords: ["curl "]
    pattern: >-
      <<shell_words>> (?=-) (?: (?:-u|-U|--user|--proxy-user) [ =]? <<quote>>? [^\s:"']{0,100}: ([^\s"'\\]+)
        | (?:-b|--cookie) [ ] (?=<<quote>>?[\w.-]{1,100}=) <<shell_value>> )
  mysql's password:
    keywords: [mysql]
    pattern: (?:dump|admin)? [ ] <<shell_words>> -p (?!\d{1,5}[:\s]) <<shell_value>>
  password of a login command, or in .netrc:
    keywords: ["login "]
    pattern: >-
      (?: (?=-|\S{1,100}[ ]-) <<shell_words>> -p[ ] <<shell_value>>
        | (?!(?:and|or|with|the|your)[ ]) [^\s\\]{1,100} (?:[ \t]|<<line_break>>){1,9} password[ ] ([^\s\\"]{1,200}) <<line_end>> )
  password of sshpass or in SQL:
    keywords: [pass]
    pattern: (?:(?<=sshpass)[ ]-p[ ]? <<shell_value>> | (?i:word)[ ]' ([^'\s][^'\n]{0,200}) '(?=[ ]?[;A-Z"]|$))
  redis-cli's password:
    keywords: ["redis-cli "]
    pattern: <<shell_words>> -a[ ] <<shell_value>>
  password in MySQL's dialect:
    keywords: ["identified by "]
    pattern: (?!`) <<quoted_value>>
  Telegram bot token:
    keywords: [":aa"]
    pattern: (?<=\d{6}:(AA)) ([\w-]{32,})
  Terraform token:
    keywords: [.atlasv1.]
    pattern: ([\w=-]{40,})
  Mailchimp key:
    keywords: [-us]
    pattern: (?<=\b([0-9a-f]{32})-us) \d{1,2}\b
  Azure client secret:
    keywords: [q~]
    pattern: (?<=([\w.~-]{3}\dQ~)) ([\w.~-]{31,34})

# A name that contains a keyword, then its value. `names` decides whether that is a secret.
assignment:
  keywords: [pass, pw, secret, token, key, auth, cookie, credential, session]
  name_end: (?<!(?i:page|next|tion)[ ]token) [\w-]{0,32}(?![\w-]) (?=["'`*%\\\]:=>\x1b] | </ | &quot; | [ \t]{1,40}\S | \r?\n[ ]{1,40}value:)
  value: >-
    (?: <<quote>>? ,? (?:<<space>> <<quote>>[Tt]ype<<quote>> :[ ]? <<quote>>\w{1,20}<<quote>>,)?
        <<space>> <<quote>>? (?:Parameter)?[Vv]alue <<quote>>? [ ]?[:=][ ]? (?:<<quoted_value>> | <<bare_value>>)
      | <<quote>>? \]? (?:[ ]?:[ ]?(?:str|string))? [ \t]{0,40} (?:[:?]?=>?|:|===?) [ \t]{0,40} (?:\[\s{0,40})? <<quoted_value>>
      | <<quote>> , <<space>> (?!b?<<quote>><<field_name>><<quote>>) <<quoted_value>>
      | (?<=[A-Z]{3})(?<![;]PWD) = (?!= | [a-z_.]{1,60}[(\[](?:[)"'\\]|[a-z_]{1,30}\)<<end>>) | <<compound_identifier>>[,)] | (?:os|process)\.)
        (?=[\w!@\#%^*+-]{0,60}[(&;]) ([^\s"'`\\]{0,200}[^\s"'`\\,;)])
      | = (?!= | (?:<<compound_identifier>>|(?i:password|token|secret|key|value))[,)]) <<bare_value>>
      | :[ ] (?:&[\w-]{1,40} | !!\w{1,10}) [ ] (?![=|]) (?:<<quoted_value>> | <<bare_value>>)
      | <<quote>>? <<terminal_color>>{1,4} [ ]?[:=] (?:[ ]|<<terminal_color>>){0,6} (?![ ]) (?:<<quoted_value>> | (?!<<expression>>) ([^\s"'\\\x1b]{1,999}))
      | &quot;:[ ]?&quot; ((?:[^&\n] | &(?!quot;)){1,200})
      | <<quote>>? :[ ][|>][+-]? <<line_break>> [ ]{1,40} ([^\s\\"]+ (?:<<line_break>>[ ]{1,40}[\w+/=-]{8,}<<line_end>>){0,999})
      | (?:[ \t]{0,40} (?:[:?]?=>?|:(?!:|//)) | <<quote>>[ ]?:(?![ ]?(?:[\[{-]|\d{1,3}\b))) (?!=) [ \t]{0,40} (?![ \t])
        (?:<<passphrase>> | (?!<<code_or_prose>>) <<bare_value>>)
      | (?: (?:[ ][\w:]{1,30}=<<quote>>[^"'<>\\\n]{0,200}<<quote>>){0,4} > | </(?:key|name)> <<space>> <(?:string|value)> )
        (?: <!\[CDATA\[ ([^\n]{1,200}?) \]\]> | ([^<>\n]{1,999}) </ )
      | <<quote>> > <<generated_value>>
      | <<loose_separator>> <<generated_value>> )
  # After a name that starts with "--".
  flag_value: (?:[ ] (?![A-Z_]{1,12}<<end>> | (?:flag|option|argument|is|to|or|and|for|with)[ ,.]) <<shell_value>> | <<quote>>,[ ]? (?!<<quote>>-) <<quoted_value>>)

# The first rule whose `name` is found in the name, in snake case, applies. Its `value` must match
# at the start of the value. A rule with no `value` exempts the name.
names:
  - name: >-
      (?:^|_) (?:(?:next|prev|previous|page|paging|pagination|continuation|continue|cursor|sync|delta|resume|scroll|start|end|after|before
        |doc|document|file|folder|node|sheet|spreadsheet|wiki|idempotency|request|change|cancel|cancellation|progress
        |stop|eos|bos|pad|unk|sep|cls|mask|max|min|last|first)_?token
      | next_\w{1,20}_token
      | (?:public|pub|publishable|idempotency|cache|sort|primary|foreign|partition|range|hash|row|object|s3|file|routing
        |dedup|dedupe|issue|project|lookup|unique|evaluated|start|host)_?key
      | (?:has|is|use|show|require|requires|with|no)_\w{1,20}) $
  - name: ^(?:old_?)?pwd$
    value: (?![/~]|[A-Za-z]:[\\/]).
  - name: >-
      (?: pass(?:word|wd|phrase|code)s? | (?:db|smtp|mail|user|admin|root|redis|mysql|pg|ftp|ssh|key|store|auth|require)_?pass | _pwd? | secret
        | (?:api|access|secret|private|priv|signing|encryption|master|account|license|subscription|auth)_?keys?
        | (?:access|refresh|auth|api|bearer|session|security|private|bot|oauth|github|gitlab|slack|npm|vault|(?:^|_)id)_?token
        | secret_key_base | client_key_data | secret_string )
      (?:_?\d{1,2} | _(?:value|confirmation|confirm|b64|base64|prod|production|staging|dev|old|new))? $
    value: .
  - name: (?:^|_)cookies?$
    value: '[^=]{1,100}= | \S{16} | [A-Za-z]{0,20}\d'
  - name: (?:^|_)authorization$
    value: (?i:basic|bearer|token|digest|negotiate)[ ] | (?:[\w-]{1,30}[ ])? (?:\S{16} | [\w-]{0,20}[\d=])
  - name: ^(?:x_)?(?:token|pass)$
    value: (?![a-z]{1,12}[_-]\d{1,6}$|0x|Test[A-Z_]) (?:\S{8} | (?=\S{6})(?=\S{0,8}[A-Za-z])\S{0,8}\d)
  # Other names hold a secret only if the value looks generated.
  - name: _(?:id|ids|name|names|url|uri|path|file|dir|arn|ref|hash|sha|sha256|digest|fingerprint|type|version|at|address|endpoint|policy)$
  - name: (?:token|[a-z0-9]_key|(?:^|_)(?:auth|pass|credentials?|secrets|sessionid))$ | (?:^|_)(?:token|secrets?|password|api_key)_ | ^(?:j|php)sess
    value: (?=\S{12})(?![a-z_.-]{1,40}\d{0,6}$|[/~]|\w{1,9}://)(?:(?=\S{0,40}[A-Za-z])\S{0,40}\d | [A-Za-z]{20})

patterns:
  # A reference to a secret, a placeholder for one, a mask, a permission or a version.
  reference: >-
    (?:(?:Bearer|Basic|Token)[ ])?
    (?: \$(?:[{(] | [A-Z_][A-Z0-9_]{0,60}(?![\w$]) | [a-z_]{1,60}$) | \{\{ | \{[A-Za-z_.\[\]()]{0,60}\d?\}?$ | <[A-Za-z _-]{1,60}>?$
      | %(?:s$|\(|\w{1,60}%) | \[redacted | (?:api_key|pwd|read|write|[~^]?\d{1,3}\.\d{1,3}\.\d{1,3})$ | (?:\*{1,80}|\.{3}|x{3,8})?$ )
  # In a list, what follows a name is another name if it looks like this.
  field_name: (?:[A-Za-z][a-z]{0,14}(?:[A-Z_ -][A-Za-z]{1,14}){0,4} | [A-Z]{1,14}(?:_[A-Z]{1,14}){0,4})
  # The keys of an object such as {name: "API_KEY", value: "..."}.
  pair_name_key: (?i:name|key|header|(?:parameter|option)_?(?:key|name))
  pair_value_key: (?i:values?|(?:parameter|option)_?value)
  # The name of an object whose fields are all of its kind, whatever their keys.
  collection_name: '[\w.-]*(?i:cookies?|secrets|credentials)'
  # A provider key that no provider issued: only words, and either short or saying so.
  placeholder: >-
    (?=.{1,19}$ | .{0,80}(?<![A-Za-z])(?i:no|not|none|your|here|dummy|placeholder|unused|ignored|replace|change|changeme|example|any|x{3,80})(?![A-Za-z]))
    [<\[{$]{0,2} (?:(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{2,14}){0,3}|[A-Z]{1,14}|x{15,80}) (?:[ _./-]|[>\]}]?$)){1,12}
