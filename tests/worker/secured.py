"""A broker with an authorizer and a listener for each way of logging in."""

import trustme
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
)

from belieftrack_worker.broker import LocalBroker
from belieftrack_worker.cluster.connection import Connection
from belieftrack_worker.processes import free_port

USER = "tracker"
PASSWORD = "correct-horse-battery"
LISTENERS = {"LOGIN": "SASL_SSL", "MUTUAL": "SSL", "CLEAR": "SASL_PLAINTEXT"}


def _pkcs8(certificate, encryption):
    """The only form of key that Kafka reads."""
    key = load_pem_private_key(certificate.private_key_pem.bytes(), None)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption)


class SecuredBroker(LocalBroker):
    """`address` lets anyone do anything. USER, on the other listeners, starts with no rights."""

    def __init__(self, folder):
        passwords = [f"SCRAM-SHA-{n}=[name={USER},password={PASSWORD}]" for n in (256, 512)]
        super().__init__(folder, format_arguments=[f"--add-scram={p}" for p in passwords])
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in LISTENERS}
        self._write_credentials()
        self.properties = self._listeners() | self._logins()

    def _write_credentials(self):
        folder, authority = self.data_dir, trustme.CA()
        client = authority.issue_cert("tracker.test", common_name=USER)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        client.cert_chain_pems[0].write_to_path(folder / "client.pem")
        locked = BestAvailableEncryption(PASSWORD.encode())
        (folder / "client.key").write_bytes(_pkcs8(client, locked))
        server = authority.issue_cert("127.0.0.1")
        pem = _pkcs8(server, NoEncryption())
        (folder / "server.pem").write_bytes(pem + server.cert_chain_pems[0].bytes())
        (folder / "password").write_text(PASSWORD + "\n")

    def _listeners(self):
        own = {"CLIENT": self.address, "CONTROLLER": f"127.0.0.1:{self.controller_port}"}
        protocols = dict.fromkeys(own, "PLAINTEXT") | LISTENERS
        return {
            "listeners": ",".join(f"{n}://{a}" for n, a in (own | self.addresses).items()),
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.data_dir / "server.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.data_dir / "ca.pem",
        }

    def _logins(self):
        scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
        plain = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        return {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "listener.name.mutual.ssl.client.auth": "required",
            "ssl.principal.mapping.rules": "RULE:.*CN=([^,]*).*/$1/",
            "listener.name.login.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
            "listener.name.login.plain.sasl.jaas.config": f'{plain} user_{USER}="{PASSWORD}";',
            "listener.name.login.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.login.scram-sha-512.sasl.jaas.config": scram,
            "listener.name.clear.sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.clear.scram-sha-512.sasl.jaas.config": scram,
        }

    def options(self, way):
        """The command line's options for one way in."""
        folder = self.data_dir
        trust = {"--tls-ca-file": folder / "ca.pem"}
        login = {"--sasl-username": USER, "--sasl-password-file": folder / "password"}
        if way == "mutual":
            keys = {
                "--tls-cert-file": folder / "client.pem",
                "--tls-key-file": folder / "client.key",
                "--tls-key-password-file": folder / "password",
            }
            return {"--brokers": self.addresses["MUTUAL"], **trust, **keys}
        return {"--brokers": self.addresses["LOGIN"], **trust, **login, "--sasl-mechanism": way}

    def grant(self, rights, kind=ResourceType.TOPIC):
        acls = [
            ACL(
                f"User:{USER}",
                "*",
                ACLOperation[operation],
                ACLPermissionType.ALLOW,
                ResourcePattern(kind, name, ACLResourcePatternType.LITERAL),
            )
            for name, operations in rights.items()
            for operation in operations
        ]
        with Connection(self.address).admin() as admin:
            assert not admin.create_acls(acls)["failed"]

    def admit_worker(self, topics):
        """Grant the rights that the manual lists, and no more."""
        self.grant({name: ["READ", "WRITE"] for name in (*topics.inputs, topics.changelog)})
        self.grant({topics.beliefs: ["WRITE"], topics.dead_letters: ["WRITE"]})
        self.grant({topics.group: ["READ"]}, ResourceType.GROUP)
