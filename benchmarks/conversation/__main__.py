"""`python -m benchmarks.conversation`, with the corpora in the folder BELIEFTRACK_DATA."""

from collections import Counter

from benchmarks.conversation.corpora import bookings, intents
from benchmarks.conversation.scores import accepted, f1_scores


def main():
    replies, turns = intents(held_out=True), bookings()
    if not (replies and turns):
        print("Set BELIEFTRACK_DATA to a folder that has clinc150/ and restaurants8k/.")
        return
    counts, accepts = Counter(intent for _, intent in replies), accepted(replies)
    others = counts.keys() - {"yes", "no", "maybe", "thank_you"}
    print("| reply to a read-back | accepted |\n| --- | --- |")
    for name, own in (
        ("yes", ["yes"]),
        ("no or maybe", ["no", "maybe"]),
        ("anything else", others),
    ):
        hits, total = sum(len(accepts[each]) for each in own), sum(counts[each] for each in own)
        print(f"| {name} | {hits:,} of {total:,} |")
    scores = f1_scores([each for each in turns if each.held_out])
    print(f"\n| | {' | '.join(scores)} |\n|{' --- |' * (len(scores) + 1)}")
    print(f"| F1 | {' | '.join(f'{score:.3f}' for score in scores.values())} |")


if __name__ == "__main__":
    main()
