"""A key audit as text for a terminal of 80 columns, or as plain data for JSON."""

from __future__ import annotations

from collections.abc import Iterator

from rich.cells import cell_len

from lab.explain.cells import pad
from lab.i18n import _
from lab.keys.audit import KeyAudit
from lab.keys.key_list import Sightings
from lab.protocol.display import printable
from lab.protocol.slots import key_slot

BAR_CELLS = 28
MAX_NAME_CELLS = 21  # an IPv4 address and port. A longer name gets a line above its bar
MAX_SHOWN_CHARACTERS = 60
_EIGHTHS = " ▏▎▍▌▋▊▉"


def as_report(audit: KeyAudit) -> str:
    if not audit.keys:
        return _("No keys found. Give one key per line, as from redis-cli --scan.")
    title = _("Keys: {keys:,}   With a hash tag: {tagged:,}")
    findings = [
        _hot_slots(audit),
        _hot_tags(audit),
        _sightings(_("Empty tags, so the whole key is hashed: {count:,}"), audit.empty_tags),
        _sightings(_("Unclosed tags, so the whole key is hashed: {count:,}"), audit.unclosed_tags),
        _families(audit),
    ]
    notes = [
        _sightings(_("Lines with a space, counted as keys: {count:,}"), audit.spaced_keys),
        _sightings(_("Lines skipped as prompts: {count:,}"), audit.skipped_lines),
    ]
    paragraphs = [
        title.format(keys=audit.keys, tagged=audit.tagged_keys),
        "\n".join(_spread(audit)),
        _joined(findings) or _("No hot slots, broken tags or split families."),
        _joined(notes),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _joined(sections: list[Iterator[str]]) -> str:
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _shown(key: bytes) -> str:
    text = printable(key)
    return text if len(text) <= MAX_SHOWN_CHARACTERS else text[: MAX_SHOWN_CHARACTERS - 1] + "…"


def _spread(audit: KeyAudit) -> Iterator[str]:
    rows = [
        (master.name, keys, _("{count:>5} slots").format(count=len(master.slots)))
        for master, keys in audit.spread
    ]
    if audit.uncovered_keys:
        rows.append((_("no master"), audit.uncovered_keys, ""))
    widths = [cell_len(name) for name, _keys, _slots in rows]
    name_width = max((width for width in widths if width <= MAX_NAME_CELLS), default=0)
    most = max(keys for _name, keys, _slots in rows)
    yield _("Spread over masters")
    for name, keys, slots in rows:
        cells, eighths = divmod(round(keys / most * BAR_CELLS * 8), 8)
        bar = ("█" * cells + _EIGHTHS[eighths]).ljust(BAR_CELLS + 1)
        if cell_len(name) > name_width:
            yield f"  {name}"
        label = name if cell_len(name) <= name_width else ""
        yield f"  {pad(label, name_width)}  {bar}{_portion(keys, audit)}  {slots}".rstrip()


def _portion(keys: int, audit: KeyAudit) -> str:
    width = len(f"{audit.keys:,}")
    return f"{keys:>{width},} {keys / audit.keys:>6.1%}"


def _hot_slots(audit: KeyAudit) -> Iterator[str]:
    if audit.hot_slots:
        yield _("Hot slots: resharding cannot divide a slot")
    for slot, keys in audit.hot_slots:
        owners = (master.name for master, _keys in audit.spread if slot in master.slots)
        yield f"  {slot:>5}  {_portion(keys, audit)}  {next(owners, _('no master'))}"


def _hot_tags(audit: KeyAudit) -> Iterator[str]:
    if audit.hot_tags:
        yield _("Hot tags, by slot") if audit.tags_are_exact else _("Hot tags, by slot (at least)")
    for tag, slot, keys in audit.hot_tags:
        yield f"  {slot:>5}  {_portion(keys, audit)}  {{{_shown(tag)}}}"


def _sightings(title: str, sightings: Sightings) -> Iterator[str]:
    if sightings.count:
        yield title.format(count=sightings.count)
    for line, text in sightings.examples:
        yield "  " + _("line {line}: {text}").format(line=line, text=_shown(text))


def _families(audit: KeyAudit) -> Iterator[str]:
    if audit.families:
        yield _("Related keys in different slots: a command on both fails with CROSSSLOT")
    if audit.families_are_exact:
        count = _("{prefix}<id>: {split:,} of {groups:,} groups are split")
    else:
        count = _("{prefix}<id>: about {split:,} of {groups:,} groups are split (from a sample)")
    for family in audit.families:
        prefix = _shown(family.prefix)
        yield "  " + count.format(prefix=prefix, split=family.split_groups, groups=family.groups)
        for key in family.example:
            yield "    " + _("slot {slot:>5}  {key}").format(slot=key_slot(key), key=_shown(key))
        first, second = map(_shown, family.tagged)
        advice = _("A tag keeps them together: {first} and {second}")
        yield "    " + advice.format(first=first, second=second)


def as_data(audit: KeyAudit) -> dict[str, object]:
    """Keys and tags are given as `printable` shows them, so that any bytes are valid JSON."""
    return {
        "keys": audit.keys,
        "tagged_keys": audit.tagged_keys,
        "uncovered_keys": audit.uncovered_keys,
        "masters": [
            {"name": master.name, "slots": len(master.slots), "keys": keys}
            for master, keys in audit.spread
        ],
        "hot_slots": [{"slot": hot.slot, "keys": hot.keys} for hot in audit.hot_slots],
        "hot_tags": [
            {"tag": printable(hot.tag), "slot": hot.slot, "keys": hot.keys}
            for hot in audit.hot_tags
        ],
        "tags_exact": audit.tags_are_exact,
        "empty_tags": _sightings_data(audit.empty_tags),
        "unclosed_tags": _sightings_data(audit.unclosed_tags),
        "split_families": [
            {
                "prefix": printable(family.prefix),
                "groups": family.groups,
                "split_groups": family.split_groups,
                "example": [printable(key) for key in family.example],
                "tagged": [printable(key) for key in family.tagged],
            }
            for family in audit.families
        ],
        "families_exact": audit.families_are_exact,
        "spaced_keys": _sightings_data(audit.spaced_keys),
        "skipped_lines": _sightings_data(audit.skipped_lines),
    }


def _sightings_data(sightings: Sightings) -> dict[str, object]:
    examples = [{"line": line, "text": printable(text)} for line, text in sightings.examples]
    return {"count": sightings.count, "examples": examples}
