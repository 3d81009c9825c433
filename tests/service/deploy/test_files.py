"""Each file in deploy/ is accepted by the program that reads it."""

import json
import re

import yaml
from harness import BUILD, KILN, ROOT, free_port, request, shader, wait_for
from programs import HAPROXY, ServerCase

DEPLOY = ROOT / "deploy"
MONITORING = DEPLOY / "monitoring"


class Configuration(ServerCase):
    def test_haproxy(self):
        env = {"KILN_BIND": "127.0.0.1:1", "KILN_CERTIFICATE": self.certificate(), "KILN_REPLICAS": "localhost:7433",
               **{f"KILN_REPLICA_{i}": f"127.0.0.1:{i}" for i in (1, 2, 3)}}
        for replicas in "replicas.cfg", "replicas-dns.cfg":
            self.command(HAPROXY, "-c", "-dW", "-f", DEPLOY / "haproxy/haproxy.cfg", "-f", DEPLOY / "haproxy" / replicas, env=env)

    def test_monitoring(self):
        self.command("promtool", "check", "rules", MONITORING / "alerts.yaml")
        self.command("promtool", "check", "config", "--syntax-only", MONITORING / "prometheus.yml")
        queries = [target["expr"].replace("$__rate_interval", "5m")
                   for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"] for target in panel["targets"]]
        self.write({"panels.yaml": json.dumps({"groups": [{"name": "panels", "rules": [
            {"record": f"panel_{i}", "expr": query} for i, query in enumerate(queries)]}]})})
        self.command("promtool", "check", "rules", "panels.yaml")

        # The metrics of a kilnd whose store is down have every name that is used, and fire the alert.
        daemon = self.daemon("--shared-cache", "s3://kiln", env={
            "AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"})
        daemon.compile(request(shader()))
        text = daemon.call("GET", "/metrics").body.decode()
        self.command("promtool", "check", "metrics", stdin=text)
        metrics = dict(re.findall(r"(?m)^(kiln_\w+)\S* (\S+)$", text))
        rules = {rule["alert"]: rule for rule in yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"][0]["rules"]}
        self.assertLessEqual(set(re.findall(r"kiln_\w+", str([queries, rules]))), set(metrics))
        rule = rules["KilnSharedCacheFailing"]
        self.write({"test.yaml": json.dumps({"rule_files": [str(MONITORING / "alerts.yaml")], "tests": [{
            "interval": "1m", "input_series": [{"series": name, "values": f"{value}+0x10"} for name, value in metrics.items()],
            "alert_rule_test": [{"eval_time": "8m", "alertname": rule["alert"],
                                 "exp_alerts": [{"exp_labels": rule["labels"], "exp_annotations": rule["annotations"]}]}]}]})})
        self.command("promtool", "test", "rules", "test.yaml")

    def test_compose(self):
        self.command(self.conda("docker-compose", "docker-compose"), "-f", DEPLOY / "compose.yaml", "config", "-q",
                     env={"KILN_STORE_SECRET": "made-up"})

    def test_kubernetes(self):
        store, peers, port, certificate = free_port(), free_port(), free_port(), self.certificate()
        self.write({"tokens.csv": "made-up,tester,1,system:masters\n", "config": ""})
        self.serve(store, self.conda("etcd", "etcd"), "--unsafe-no-fsync", f"--initial-cluster=default=http://127.0.0.1:{peers}",
                   *(f"--{flag}-client-urls=http://127.0.0.1:{store}" for flag in ("listen", "advertise")),
                   *(f"--{flag}-peer-urls=http://127.0.0.1:{peers}" for flag in ("listen", "initial-advertise")))
        self.serve(port, self.conda("kubernetes-server", "kube-apiserver"), f"--etcd-servers=http://127.0.0.1:{store}",
                   "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--secure-port={port}",
                   f"--tls-cert-file={certificate}", f"--tls-private-key-file={certificate}.key", "--token-auth-file=tokens.csv",
                   f"--service-account-key-file={certificate}", f"--service-account-signing-key-file={certificate}.key",
                   "--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.0.0.0/24",
                   "--disable-admission-plugins=ServiceAccount")
        program = self.conda("kubernetes-client", "kubectl")

        def kubectl(*arguments, **keywords):
            return self.command(program, "--kubeconfig=config", "--cache-dir=kube", f"--server=https://127.0.0.1:{port}", "--token=made-up",
                                f"--certificate-authority={certificate}", "--warnings-as-errors", "-n", "kiln", *arguments, **keywords)

        wait_for(lambda: kubectl("get", "--raw", "/readyz", status=None).returncode == 0, 120)
        kubectl("apply", "--validate=strict", "-k", DEPLOY)
        # Only pods are refused outright, and no controller runs here to make them.
        deployments = json.loads(kubectl("get", "deployments", "-o", "json").stdout)["items"]
        self.assertEqual(len(deployments), 2)
        for deployment in deployments:
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": deployment["spec"]["template"]["spec"]}
            kubectl("create", "--dry-run=server", "-f", "-", stdin=json.dumps(pod))
            del pod["spec"]["securityContext"]
            self.assertIn("restricted", kubectl("create", "--dry-run=server", "-f", "-", stdin=json.dumps(pod), status=1).stderr)


class Installation(ServerCase):
    def make(self, *arguments):
        self.command("make", "-C", ROOT, f"BUILD={BUILD.relative_to(ROOT)}", *arguments)

    def test_install(self):
        prefix = self.root / "prefix"
        self.make("install", f"PREFIX={prefix}")
        self.write({"a.slang": shader(), "use.c": """
            #include <kiln.h>
            #include <stdio.h>
            #include <string.h>
            int text_add; // one of Kiln's inner names
            static bool read_file(void *text, const char *path, KilnBytes *contents)
            {
                *contents = (KilnBytes){text, strlen(text)};
                return strcmp(path, "a.slang") == 0;
            }
            int main(int count, char **arguments)
            {
                KilnRequest request = {.inputs = (const char *[]){"a.slang"}, .input_count = 1, .target = KILN_TARGET_WGSL};
                const KilnResult *result = kiln_finish(kiln_scan(kiln_session_new(0), &request, &(KilnFiles){read_file, arguments[1]}));
                fwrite(result->output.data, 1, result->output.size, stdout);
                return result->status;
            }
        """})
        flags = self.command("pkg-config", "--cflags", "--libs", "kiln", env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}).stdout
        self.command("cc", "use.c", *flags.split())
        self.assertEqual(self.command("./a.out", shader()).stdout, self.command(prefix / "lib/kiln/bin/slangc", "a.slang", "-target", "wgsl").stdout)

        verdict = self.command("systemd-analyze", "verify", prefix / "lib/systemd/system/kilnd.service", env={"MANPATH": f"{prefix}/share/man"})
        self.assertNotIn("kilnd", verdict.stderr)
        manual = (prefix / "share/man/man8/kilnd.8").read_text().replace("\\-", "-")
        for flag in re.findall(r"(?m)^  (--\S+)", self.command(prefix / "bin/kilnd", "--help").stdout):
            self.assertIn(flag, manual)
        completed = self.command("bash", "-c", 'source "$0"; COMP_WORDS=(kiln dxc -fvk-inv) COMP_CWORD=2; _kiln "$1"; echo "${COMPREPLY[@]}"',
                                 prefix / "share/bash-completion/completions/kiln", KILN)
        self.assertEqual(completed.stdout, "-fvk-invert-y\n")

    def test_package(self):
        self.make("deb")
        self.command("lintian", "--fail-on", "error,warning", *BUILD.glob("kiln_*.deb"))
