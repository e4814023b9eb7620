"""The kinds of event that the first release had. Never change this list.

A saved session's checks cover these alone, and `:step` stops for these alone. So a release may
record new kinds of event, and earlier sessions still replay as they did.
"""

_NAMES = """
    killed started frozen thawed wiped partitioned cut lagged healed configured stalled meeting
    met discovered handshake_expired forgotten address_changed address_lost reset pfail
    pfail_cleared report report_withdrawn fail fail_learned fail_cleared cluster_down cluster_ok
    election_scheduled election_postponed election_blocked election_started vote_granted
    vote_refused promoted following failover_requested writes_paused caught_up
    failover_timed_out slots_added slots_removed slots_learned slot_opened slot_closed
    slot_assigned update_sent epoch_bumped keys_migrated keys_purged replication_lost
    full_sync_needed full_sync partial_sync writes_lost writes_recovered redirect refused
"""
FIRST_KINDS = frozenset(_NAMES.split())
