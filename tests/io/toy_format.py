"""A format for the tests: JSON Lines of ballots, each with one voter's picks by item."""

from bayescrowd.io.answers import Collector


def matches(source, options):
    return source.has_fields("voter", "picks")


def read(source, options):
    collector = Collector(source.name)
    for ballot in source.json():
        picks = ballot.child("picks")
        for item in picks:
            collector.add(ballot, item, ballot.text("voter"), {"pick": picks.text(item)})
    return collector.questions()
