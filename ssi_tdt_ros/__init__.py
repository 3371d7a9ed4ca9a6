# colcon installs the generated msg and srv under the same package name. This keeps them
# importable when a checkout or a copy from pip comes first on sys.path.
from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)
