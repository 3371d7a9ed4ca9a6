"""Fast DDS settings under which a best-effort camera's large frames arrive.

By default a publisher on the same computer sends through half a megabyte of its own shared memory,
which a large frame overruns. A subscriber that offers only UDP, with a large buffer, gets it whole.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SMALLEST_BUFFER, LARGEST_BUFFER = 4 * 2**20, 64 * 2**20
_LIMIT = Path("/proc/sys/net/core/rmem_max")
_RANGE, _PROFILES = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_USERS_OWN = (_PROFILES, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS",
              "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")  # fmt: skip
_PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor>
  <transport_id>udp</transport_id><type>UDPv4</type>
  <receiveBufferSize>{size}</receiveBufferSize><maxInitialPeersRange>{peers}</maxInitialPeersRange>
</transport_descriptor></transport_descriptors>
<participant profile_name="large_frames" is_default_profile="true"><rtps>
  <userTransports><transport_id>udp</transport_id></userTransports>
  <useBuiltinTransports>false</useBuiltinTransports>{discovery}
</rtps></participant></profiles>"""
# What ROS makes of the range LOCALHOST, which would also put shared memory back.
_THIS_HOST = """<builtin>
  <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
  <initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
</builtin>"""


@contextmanager
def receiving_large_frames() -> Iterator[None]:
    """For a node made in this block, unless the user has set DDS up or buffers are small."""
    size, scope = 0, os.environ.get(_RANGE) or "SUBNET"
    with suppress(OSError, ValueError):
        size = min(int(_LIMIT.read_text()), LARGEST_BUFFER)
    if (
        size < SMALLEST_BUFFER
        or scope not in ("SUBNET", "LOCALHOST")
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
        or not os.environ.get("RMW_IMPLEMENTATION", "rmw_fastrtps").startswith("rmw_fastrtps")
        or any(map(os.environ.get, _USERS_OWN))
        or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    ):
        yield
        return
    is_local = scope == "LOCALHOST" and os.environ.get("ROS_DISTRO") != "humble"
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
        peers, discovery = (32, _THIS_HOST) if is_local else (4, "")
        print(_PROFILE.format(size=size, peers=peers, discovery=discovery), file=file, flush=True)
        os.environ[_PROFILES] = file.name
        if is_local:
            os.environ[_RANGE] = "SYSTEM_DEFAULT"
        yield
