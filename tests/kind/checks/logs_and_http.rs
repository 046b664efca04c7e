//! `logs` and `http`, which need containers.

use crate::support::KIND;
use crate::support::step_cases::cases;

const PREAMBLE: &str = r#"
cluster: {containers: true, images: ["busybox:1.37"]}
steps:
  - name: Prepare
    apply:
      manifest: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          replicas: 2
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              volumes: [{name: www, emptyDir: {}}]
              containers:
                - name: server
                  image: busybox:1.37
                  ports: [{name: web, containerPort: 8080}]
                  volumeMounts: [{name: www, mountPath: /www}]
                  command: [sh, -ec]
                  args:
                    - |
                      [ -e /www/cgi-bin ] || { mkdir /www/cgi-bin; echo "the first run crashed"; exit 1; }
                      echo "hello 42" > /www/index.html
                      printf '#!/bin/sh\nprintf "Content-Type: text/plain\\r\\n\\r\\n$REQUEST_METHOD "\nhead -c $CONTENT_LENGTH\n' > /www/cgi-bin/echo
                      chmod +x /www/cgi-bin/echo
                      httpd -p 8080 -h /www
                      httpd -p 127.0.0.1:8082 -h /www
                      echo "$(hostname) serves"
                      sleep 3600
                - {name: side, image: "busybox:1.37", command: [sh, -c, echo from the side; sleep 3600]}
        ---
        {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: front, port: 80, targetPort: web}, {name: inner, port: 8082}]}}
        ---
        {apiVersion: v1, kind: Service, metadata: {name: empty}, spec: {selector: {app: none}, ports: [{port: 80}]}}
    expect:
      - {logs: statefulset/web, namespace: default, contains: [web-0 serves, web-1 serves, from the side], within: 5m}
      - {object: statefulset/web, namespace: default, ready: true, within: 5m}
"#;

cases! {
    KIND, PREAMBLE,

    #[ignore = "needs kind"]
    logs_are_of_every_pod: "expect: [{logs: service/web, namespace: default, contains: web-0 serves, matches: '^web-[1-9] serves$', lacks: panic}]"
        => Passes("web-0 serves\nweb-1 serves"),
    #[ignore = "needs kind"]
    logs_of_a_pod_are_its_own: "expect: [{logs: pod/web-0, namespace: default, contains: web-1, within: 1ms}]"
        => Fails("no line contains \"web-1\""),
    #[ignore = "needs kind"]
    logs_matches_fails: "expect: [{logs: pod/web-0, namespace: default, matches: ^serves, within: 1ms}]"
        => Fails("no line matches /^serves/"),
    #[ignore = "needs kind"]
    logs_include_the_previous_container: "expect: [{logs: pod/web-0, namespace: default, contains: first run}]"
        => Passes("the first run crashed"),
    #[ignore = "needs kind"]
    logs_lacks_fails_on_the_previous_container: "expect: [{logs: sts/web, namespace: default, lacks: crashed, within: 1ms}]"
        => Fails("\"crashed\" is in: the first run crashed"),
    #[ignore = "needs kind"]
    logs_take_a_container: "expect: [{logs: sts/web, namespace: default, container: side, lacks: crashed}]"
        => Passes("not in 2 lines"),
    #[ignore = "needs kind"]
    logs_of_no_such_container_fail: "expect: [{logs: sts/web, namespace: default, container: sid, lacks: crashed, within: 1ms}]"
        => Fails("no container named sid has started"),
    #[ignore = "needs kind"]
    logs_of_no_pod_fail: "expect: [{logs: service/empty, namespace: default, lacks: crashed, within: 1ms}]"
        => Fails("service/empty in default has no pod"),

    #[ignore = "needs kind"]
    http_follows_a_services_port: "expect: [{http: service/web, namespace: default, port: front, status: 200, contains: hello, lacks: bye, matches: '\\d+$'}]"
        => Passes("status 200; hello 42"),
    #[ignore = "needs kind"]
    http_sends_a_method_and_a_body: "expect: [{http: sts/web, namespace: default, path: /cgi-bin/echo, method: POST, body: ping, contains: POST ping}]"
        => Passes("POST ping"),
    #[ignore = "needs kind"]
    http_can_expect_an_error: "expect: [{http: pod/web-0, namespace: default, port: 8080, path: /none, status: 404}]"
        => Passes("status 404"),
    #[ignore = "needs kind"]
    http_status_fails: "expect: [{http: pod/web-0, namespace: default, status: 204, within: 1ms}]"
        => Fails("status 200"),
    #[ignore = "needs kind"]
    http_does_not_pass_on_an_error_page: "expect: [{http: pod/web-0, namespace: default, path: /none, lacks: hello, within: 1ms}]"
        => Fails("status 404"),
    #[ignore = "needs kind"]
    http_judges_the_body: "expect: [{http: pod/web-0, namespace: default, contains: bye, lacks: hello, matches: ^42, within: 1ms}]"
        => Fails("\"hello\" is in: hello 42\nno line contains \"bye\"\nno line matches /^42/"),
    #[ignore = "needs kind"]
    http_fails_where_nothing_listens: "expect: [{http: pod/web-0, namespace: default, port: 8081, status: 200, within: 1ms}]"
        => Fails("did not answer on port 8081"),
    #[ignore = "needs kind"]
    http_fails_at_once_on_a_port_that_the_service_lacks: "expect: [{http: service/web, namespace: default, port: 81, status: 200, within: 1h}]"
        => Fails("has no such port"),
    #[ignore = "needs kind"]
    a_service_does_not_reach_loopback: "expect: [{http: pod/web-0, namespace: default, port: 8082}, {http: svc/web, namespace: default, port: inner}]"
        => Fails("answers on port 8082 only at its loopback address"),
    #[ignore = "needs kind"]
    a_server_that_hangs_is_a_gap: "run: \"kubectl exec web-0 -c server -- sh -c 'killall -STOP httpd; sleep 8; killall -CONT httpd'\",
        expect: [{http: service/web, namespace: default, throughout: true, maxGap: 1s}]"
        => Fails("it hung, and answered only after"),
}
