"""A disagreement in words: nodes that believe the same are a camp, and each camp speaks once."""

from __future__ import annotations

from lab.i18n import _
from lab.sim.names import short_name
from lab.views.beliefs import UNKNOWN, Belief, Observer
from lab.views.matrix import STANDINGS, Matrix
from lab.views.sheet import Sheet, left_out, node_runs, prose

CAMPS_LISTED = 4
CLAIMS_LISTED = 4


def camps_sheet(matrix: Matrix) -> Sheet:
    """The largest camp first. Empty if all agree."""
    about_slot = len({observer.slot for observer in matrix.observers}) > 1
    camps: dict[tuple[object, ...], list[Observer]] = {}
    for observer in matrix.observers:
        beliefs = (observer.beliefs.get(node_id) for node_id in matrix.disputed)
        camps.setdefault((observer.slot, *beliefs), []).append(observer)
    if len(camps) < 2:
        return []
    rows: Sheet = []
    for camp in sorted(camps.values(), key=len, reverse=True)[:CAMPS_LISTED]:
        claims = _claims(matrix, camp[0])
        if about_slot:
            owner = short_name(matrix.world, camp[0].slot.owner) or _("nobody")
            claims.append(_("{node} owns slot {slot}").format(node=owner, slot=matrix.slot))
        said = _("{nodes} say: {claims}") if len(camp) > 1 else _("{nodes} says: {claims}")
        row = prose(
            said.format(
                nodes=node_runs(matrix.world, (observer.name for observer in camp)),
                claims="; ".join(claims) or _("nothing is wrong"),
            ),
            "warn" if rows else "strong",
        )
        row.indent = 2
        rows.append(row)
    return rows + left_out(len(camps) - CAMPS_LISTED)


def _claims(matrix: Matrix, observer: Observer) -> list[str]:
    """That a node is well goes without saying, unless its role is in dispute."""
    subjects: dict[Belief, list[str]] = {}
    for node_id in matrix.disputed:
        belief, title = observer.beliefs.get(node_id, UNKNOWN), matrix.titles[node_id]
        if not belief.is_well or node_id in matrix.recast:
            subjects.setdefault(belief, []).append(title.node or title.text)
    claims = [
        (_("{nodes} are {belief}") if len(names) > 1 else _("{nodes} is {belief}")).format(
            nodes=node_runs(matrix.world, names), belief=_spelt(matrix, belief)
        )
        for belief, names in subjects.items()
    ]
    return claims[:CLAIMS_LISTED] + ["…"] * (len(claims) > CLAIMS_LISTED)


def _spelt(matrix: Matrix, belief: Belief) -> str:
    if belief.master:
        return _("replica of {master}").format(master=short_name(matrix.world, belief.master))
    text, _tone, meaning = STANDINGS[belief.standing]
    return text if text.endswith("FAIL") else _(meaning)
