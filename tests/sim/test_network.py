import pytest

from lab.protocol.host import Channel
from lab.protocol.messages import Address
from lab.sim.clock import Clock
from lab.sim.network.faults import LinkFault
from lab.sim.network.tcp import CLOSED, CONNECTED, REFUSED, TcpNetwork


class End:
    ip = "127.0.0.1"

    def __init__(self, place):
        self.place, self.got = place, []

    def deliver(self, socket, payload):
        self.got.append(payload)


@pytest.fixture
def wired():
    network, a, b = TcpNetwork(Clock(1000)), End("a"), End("b")
    socket, _ = network.wire(a, b, Channel.BUS)
    return network, socket, a, b


def wait(network, duration_ms):
    network.clock.run(network.clock.now_ms + duration_ms)


def test_a_cut_stalls_and_loses_nothing(wired):
    network, socket, _, b = wired
    network.faults.cuts.append(LinkFault("a", "b", None, None, cause=1))
    network.send(socket, 1)
    network.send(socket, 2)
    wait(network, 100)
    assert b.got == []
    assert network.release_one(("a", "b")).payload == 1
    network.send(socket, 3)
    network.heal()
    network.close(socket)
    wait(network, 5)
    assert b.got == [1, 2, 3, CLOSED]


def test_nothing_overtakes_a_slow_packet(wired):
    network, socket, _, b = wired
    network.faults.lags.append(LinkFault("a", "b", None, 500, cause=1))
    network.send(socket, "slow")
    network.heal()
    network.send(socket, "quick")
    wait(network, 499)
    assert b.got == []
    wait(network, 1)
    assert b.got == ["slow", "quick"]


@pytest.mark.parametrize(
    ("address", "answer"),
    [(("127.0.0.1", 1), [CONNECTED]), (("127.0.0.1", 2), [REFUSED]), (("10.0.0.1", 1), [])],
)
def test_a_dial_is_accepted_refused_or_never_answered(wired, address, answer):
    network, _, a, b = wired
    network.listen(b, 1, bus=False)
    network.connect(a, Address(*address), Channel.CLIENT)
    wait(network, 60_000)
    assert a.got == answer
