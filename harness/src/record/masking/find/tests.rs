use super::*;

fn in_values(text: &str) -> Vec<String> {
    let mut secrets = Secrets::default();
    secrets.search(&yaml::one_value(text.as_bytes()).unwrap());
    secrets.values.into_iter().collect()
}

fn in_text(text: &str) -> Vec<String> {
    let mut secrets = Secrets::default();
    secrets.search_text(text);
    secrets.values.into_iter().collect()
}

#[test]
fn a_telling_key_is_known_in_any_spelling() {
    let keys = "password adminPassword DB_PASSWORD db.password PGPASSWORD db-passwd pass smtpPass requirepass DB_PWD \
                bindPW passphrase secret oauth.secret clientSecret CLIENTSECRET token GITHUB_TOKEN authToken apiKey \
                API_KEY apikey x-api-key secretKey secretAccessKey AWS_SECRET_ACCESS_KEY accessKeyId privateKey \
                encryptionKey SECRET_KEY_BASE credentials passwordBase64 password2 secret_id GH_PAT";
    for key in keys.split_whitespace() {
        assert_eq!(
            in_values(&format!("{key}: swordfish")),
            ["swordfish"],
            "{key}"
        );
    }
}

#[test]
fn a_doubtful_key_counts_if_its_value_looks_generated() {
    for key in [
        "key",
        "STRIPE_KEY",
        "auth",
        "PASSWORD_PROD",
        "erlangCookie",
        "passwordEnv",
    ] {
        assert_eq!(
            in_values(&format!("{key}: sk-9fK2mQ7x")),
            ["sk-9fK2mQ7x"],
            "{key}"
        );
        assert_eq!(in_values(&format!("{key}: some-setting")), [""; 0], "{key}");
    }
}

#[test]
fn a_value_is_found_wherever_a_tree_holds_it() {
    for (values, secret) in [
        ("password: 918273645", "918273645"),
        ("password: $WORD66", "$WORD66"),
        ("password: $uper_secret", "$uper_secret"),
        ("existingDatabase: {password: swordfish}", "swordfish"),
        ("password: /Xk3+abc", "/Xk3+abc"),
        (r#"password: "it's \"so\"""#, r#"it's "so""#),
        ("secretKey: not-a-secure-key", "not-a-secure-key"),
        ("password: {value: swordfish}", "swordfish"),
        ("api: {key: swordfish}", "swordfish"),
        ("credentials: {user: robot, github: swordfish}", "swordfish"),
        ("credentials: [swordfish]", "swordfish"),
        ("apiKeys: [{name: first, value: swordfish}]", "swordfish"),
        ("secrets: {db: 9fK2mQ7x, backend: plain}", "9fK2mQ7x"),
        (
            "env: [{name: A, value: plain}, {name: DB_PASS, value: swordfish}]",
            "swordfish",
        ),
        ("env: [DB_PASS=sword]", "sword"),
        (
            "args: [--user, robot, --password, sword fish]",
            "sword fish",
        ),
        ("args: [--db.password=swordfish, --port=80]", "swordfish"),
        ("headers: {Authorization: Bearer 9fK2mQ7x}", "9fK2mQ7x"),
        (
            "slack_api_url: https://chat.example.org/services/T1/9fK2mQ7x",
            "9fK2mQ7x",
        ),
        (
            "config: \"db:\\n  password: >-\\n    sword\\n    fish\\n\"",
            "sword fish",
        ),
    ] {
        assert_eq!(in_values(values), [secret], "{values}");
    }
}

#[test]
fn a_password_is_found_in_a_url_or_a_file_of_any_syntax() {
    for (text, secret) in [
        ("postgres://app:swordfish@db/app", "swordfish"),
        ("redis://:swordfish@cache:6379", "swordfish"),
        ("amqp://app:sword%2Ffish%21@mq", "sword/fish!"),
        ("amqp://app:sword/fish@mq", "sword/fish"),
        ("amqp://app:sword@fish@mq/x", "sword@fish"),
        ("https://9fK2mQ7x@git.example.org/x", "9fK2mQ7x"),
        (
            "jdbc:postgresql://db/app?user=a&password=swordfish&ssl=true",
            "swordfish",
        ),
        ("app:swordfish@tcp(db:3306)/app", "swordfish"),
        ("host=db password=swordfish user=app", "swordfish"),
        ("Server=db;Pwd=swordfish;Port=1", "swordfish"),
        (
            "[db]\nuser = app\npassword = sword fish\n[other]",
            "sword fish",
        ),
        ("db.password=sword&fish\r\n", "sword&fish"),
        ("db:\n  pass: 'sword fish' # old", "sword fish"),
        (r#"{"db": {"pass": "sword\"fish"}}"#, "sword\"fish"),
        (r#"echo "{\"pass\":\"swordfish\"}""#, "swordfish"),
        ("<password>swordfish</password>", "swordfish"),
        ("port 1\nrequirepass swordfish\n", "swordfish"),
        ("define('DB_PASSWORD', 'swordfish');", "swordfish"),
        ("CREATE USER a WITH PASSWORD 'swordfish';", "swordfish"),
        ("CREATE USER a IDENTIFIED BY 'swordfish';", "swordfish"),
        ("db:5432:app:app:swordfish", "swordfish"),
        ("machine a login b password 9fK2mQ7x", "9fK2mQ7x"),
        ("PGPASSWORD=swordfish psql app", "swordfish"),
        ("helm install --set 'db.pass=sword fish' a b", "sword fish"),
        ("login --password swordfish example.org", "swordfish"),
        (
            r#"{"auths": {"example.org": {"auth": "cm9ib3Q6c3dvcmRmaXNo"}}}"#,
            "swordfish",
        ),
    ] {
        let found = in_text(text);
        assert!(found.contains(&secret.to_owned()), "{text}: {found:?}");
        assert!(!found.iter().any(|it| it == "app"), "{text}: {found:?}");
    }
}

#[test]
fn settings_names_and_paths_are_no_secrets() {
    for line in [
        "existingSecret: db",
        "existingSecret: {name: db, password: db-password}",
        "tlsSecret: shop-tls",
        "imagePullSecrets: [regcred, {name: other}]",
        "secretName: shop-7d9f8c6b5",
        "secret: {create: true, name: shop, key: entry}",
        "secretKeyRef: {name: db, key: entry}",
        "secretKey: admin-password",
        "secretKey: tls.key",
        "clusterIdSecretKey: cluster-id",
        "passwordKey: password",
        "topologyKey: kubernetes.io/hostname",
        "tokenTTL: 3600",
        "maxTokens: 4096",
        "tokenUrl: https://login.example.org/oauth2/token",
        "token: https://login.example.org/oauth2/token",
        "automountServiceAccountToken: true",
        "usePassword: 'false'",
        "passwordFile: db.txt",
        "passwordPolicy: {algorithm: argon2id}",
        "privateKey: {algorithm: ECDSA, size: 256, encoding: PKCS8}",
        "credentials: /etc/cloud/Key1.json",
        "password: ''",
        "password: $(DB_PASSWORD)",
        "script: git clone https://ci:$CI_TOKEN@example.org/x; password=$db_pass",
        "password: ${OTHER}",
        "password: '{{ .Values.other }}'",
        "annotations: {checksum/secret: 9f2b7c41aa}",
        "PWD: /home/ada/charts",
        "OLDPWD: /Users/Ada",
        "SSH_AUTH_SOCK: /tmp/ssh-XXXXk3J9a/agent.41",
        "GIT_ASKPASS: helper",
        "GIT_AUTHOR_NAME: Ada",
        "url: oci://registry.example.org:5000/db@1.0.0",
        "url: ssh://git@example.org/x",
        "image: example.org/auth-token:1.2.3",
        "script: kubectl get secret chart -o yaml; kubectl create token default",
        "script: PASSWORD=$(cat /run/a); token = fetch(a); login --password \"$PASSWORD\" --password-stdin host",
        "conf: proxy_pass backend;",
    ] {
        assert_eq!(in_values(line), [""; 0], "{line}");
    }
}

#[test]
fn a_url_is_split_from_its_login() {
    let url = "https://a%40b:c%20d@example.org:8443/x@1";
    let login = UrlLogin::of(url).unwrap();
    assert_eq!(
        (&*login.user(), login.password().as_deref()),
        ("a@b", Some("c d"))
    );
    assert_eq!(without_login(url), "https://example.org:8443/x@1");
}
