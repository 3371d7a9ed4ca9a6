"""Fast DDS settings under which a best-effort camera's large frames arrive.

By default a publisher on the same computer sends through half a megabyte of its own shared memory,
which a large frame overruns. A subscriber that offers only UDP, with a large buffer, gets it whole.
The profile says nothing about discovery, so the user's range holds whether or not it is read.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SMALLEST_BUFFER, LARGEST_BUFFER = 4 * 2**20, 64 * 2**20
_LIMIT = Path("/proc/sys/net/core/rmem_max")
_PROFILES_2, _PROFILES_3 = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_USERS_OWN = (_PROFILES_2, _PROFILES_3, "FASTDDS_BUILTIN_TRANSPORTS", "ROS_STATIC_PEERS",
              "ROS_DISCOVERY_SERVER")  # fmt: skip
# Under the range LOCALHOST, ROS adds shared memory again. The locator keeps data off it.
_PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor>
  <transport_id>udp</transport_id><type>UDPv4</type><receiveBufferSize>{size}</receiveBufferSize>
</transport_descriptor></transport_descriptors>
<participant profile_name="large_frames" is_default_profile="true"><rtps>
  <userTransports><transport_id>udp</transport_id></userTransports>
  <useBuiltinTransports>false</useBuiltinTransports>
  <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
</rtps></participant></profiles>"""


@contextmanager
def receiving_large_frames() -> Iterator[None]:
    """For a node made in this block, unless the user has set DDS up or buffers are small."""
    size = 0
    with suppress(OSError, ValueError):
        size = min(int(_LIMIT.read_text()), LARGEST_BUFFER)
    if (
        size < SMALLEST_BUFFER
        # Humble confines a node by a transport of its own, which ours would get around.
        or os.environ.get("ROS_LOCALHOST_ONLY", "0") not in ("", "0")
        or not os.environ.get("RMW_IMPLEMENTATION", "rmw_fastrtps").startswith("rmw_fastrtps")
        or any(map(os.environ.get, _USERS_OWN))
        or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    ):
        yield
        return
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as file:
        print(_PROFILE.format(size=size), file=file, flush=True)
        os.environ[variable := _profiles_variable()] = file.name
        try:
            yield
        finally:
            del os.environ[variable]


def _profiles_variable() -> str:
    """Fast DDS 3, from Kilted on, has renamed it along with its library."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    patterns = "lib/libfastdds.so*", "lib/*-linux-gnu*/libfastdds.so*"
    is_new = any(any(Path(p).glob(pattern)) for p in prefixes if p for pattern in patterns)
    return _PROFILES_3 if is_new else _PROFILES_2
