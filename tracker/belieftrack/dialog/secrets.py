"""Keeping the values of `secret` slots out of what is published."""

from msgspec.structs import replace

from belieftrack.messages import Belief, ConceptBelief, PartitionBelief


def without_secrets(belief: Belief, secrets: list[str]) -> Belief:
    """A secret's concept shows only whether it was stated."""
    masked = {
        slot: ConceptBelief([], 1 - concept.unstated, concept.unstated)
        for slot, concept in belief.concepts.items()
        if slot in secrets
    }
    partitions = [hidden(each, secrets) for each in belief.partitions]
    return replace(belief, concepts=belief.concepts | masked, partitions=partitions)


def hidden(partition: PartitionBelief, secrets: list[str]) -> PartitionBelief:
    return replace(
        partition,
        equals={slot: value for slot, value in partition.equals.items() if slot not in secrets},
        excludes={slot: some for slot, some in partition.excludes.items() if slot not in secrets},
        excludes_together=[e for e in partition.excludes_together if e.keys().isdisjoint(secrets)],
    )
