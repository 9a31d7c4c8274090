apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - workers.yaml
  - autoscaling.yaml

images:
  - name: belieftrack
    newName: belieftrack # where you pushed the image
    newTag: 0.1.0

# Any option of `belieftrack worker`. A change here restarts the workers one at a time.
configMapGenerator:
  - name: belieftrack
    literals:
      - BELIEFTRACK_BROKERS=kafka:9092
      - BELIEFTRACK_PREFIX=dialog
      # - BELIEFTRACK_TLS_CA_FILE=/secrets/ca.pem
      # - BELIEFTRACK_SASL_USERNAME=tracker
      # - BELIEFTRACK_SASL_PASSWORD_FILE=/secrets/password

# The autoscaler watches the same brokers and group.
replacements:
  - source: {kind: ConfigMap, name: belieftrack, fieldPath: data.BELIEFTRACK_PREFIX}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.consumerGroup]
  - source: {kind: ConfigMap, name: belieftrack, fieldPath: data.BELIEFTRACK_BROKERS}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.bootstrapServers]
