"""Colour and depth from Panda3D's software renderer, which needs no display and no OpenGL.

That renderer does not hand out its depth buffer. So a second pass paints each face in a colour of
its own, and a pixel's depth is where its ray meets that face's plane.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError

try:
    from panda3d import core as panda
except ImportError as error:
    raise InputError(f"the simulated robot needs panda3d ({error}); ./run brings it") from error

SIZE, FOCAL = (424, 320), 260.0
COARSER = 2  # depth than colour
CAMERA_MATRIX = [FOCAL, 0.0, (SIZE[0] - 1) / 2, 0.0, FOCAL, (SIZE[1] - 1) / 2, 0.0, 0.0, 1.0]
LEVELS, SPACING = 32, 8  # of a face's colour, in each channel: the renderer may round
SUN = np.array([0.5, 0.3, 0.8])
_PANDA_TO_OPTICAL = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])
_OVERRIDE = 100


class Stage:
    """One at a time in a process: they share its buffers."""

    def __init__(self) -> None:
        self.root, self._camera = panda.NodePath("stage"), panda.NodePath("camera")
        self._camera.reparent_to(self.root)
        self._parts: list[tuple[Any, Array]] = []  # each with its faces' planes
        self._owners = [0]  # of each face; the first is the sky
        colour, faces = (self._camera.attach_new_node(_camera(each)) for each in _states())
        for (_, region), camera in zip(_buffers()[1], (colour, faces), strict=True):
            region.set_camera(camera)
        sun, sky = panda.DirectionalLight("sun"), panda.AmbientLight("sky")
        sun.direction, sun.color, sky.color = tuple(-SUN), (0.3,) * 4, (0.75,) * 4
        for light in sun, sky:
            self.root.set_light(self.root.attach_new_node(light))
        size = np.array(SIZE) // COARSER
        across, down = np.meshgrid(*(np.arange(side) - (side - 1) / 2 for side in size))
        self._rays = np.array([across, down], np.float32) * (COARSER / FOCAL)

    def add(self, parent: Any, quads: Array, uv: Array, texture: Array, owner: int = 0) -> Any:
        """Flat faces of four corners each, anticlockwise from outside."""
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        numbers = len(self._owners) + np.arange(len(quads))
        digits = numbers[:, None] // LEVELS ** np.arange(3) % LEVELS
        data = panda.GeomVertexData("part", panda.GeomVertexFormat.get_v3n3c4t2(), 3)
        data.set_num_rows(4 * len(quads))
        layout = [("at", "f4", 3), ("normal", "f4", 3), ("colour", "u1", 4), ("uv", "f4", 2)]
        rows = np.frombuffer(memoryview(data.modify_array(0)).cast("B"), layout).reshape(-1, 4)
        rows["at"], rows["normal"], rows["uv"] = quads, normals[:, None], uv
        rows["colour"] = np.c_[(digits + 0.5) * SPACING, np.full(len(quads), 255)][:, None]
        triangles, geom, node = panda.GeomTriangles(3), panda.Geom(data), panda.GeomNode("part")
        for first in range(0, 4 * len(quads), 4):
            triangles.add_vertices(first, first + 1, first + 2)
            triangles.add_vertices(first, first + 2, first + 3)
        geom.add_primitive(triangles)
        node.add_geom(geom)
        part = parent.attach_new_node(node)
        part.set_texture(_texture(texture))
        self._parts.append((part, np.c_[normals, -(normals * quads[:, 0]).sum(axis=1)]))
        self._owners += [owner] * len(quads)
        return part

    def shoot(self, to_world: Array) -> tuple[Array, Array, Array]:
        """BGR; and, coarser, metres along the view and each pixel's owner. `to_world` is 4 × 4,
        from optical axes."""
        self._camera.set_mat(panda.LMatrix4f(*(to_world @ _PANDA_TO_OPTICAL).T.ravel().tolist()))
        engine, buffers = _buffers()
        engine.render_frame()
        image, painted = (_pixels(texture) for texture, _ in buffers)
        blue, green, red = np.moveaxis(painted // SPACING, -1, 0).astype(np.intp)
        faces = np.minimum(red + LEVELS * (green + LEVELS * blue), len(self._owners) - 1)
        planes = [own @ np.array(self._camera.get_mat(part)).T for part, own in self._parts]
        table = (_PANDA_TO_OPTICAL @ np.vstack([(0, 1, 0, 0), *planes]).T).astype(np.float32)
        x, y, z, offset = table.take(faces, axis=1)
        slope = x * self._rays[0] + y * self._rays[1] + z
        return (
            image,
            offset / np.maximum(-slope, 1e-6),
            np.array(self._owners, np.int16).take(faces),
        )


def prism(outline: Array, low: float, high: float, taper: float = 1.0) -> tuple[Array, Array]:
    """Its quads, and texture coordinates that go once round it. `outline` is anticlockwise, of an
    even number of complex corners; the top is `taper` times as wide."""
    count = len(outline)
    bottom = np.c_[outline.real, outline.imag, np.full(count, low)]
    top = np.c_[taper * outline.real, taper * outline.imag, np.full(count, high)]
    sides = np.stack([bottom, np.roll(bottom, -1, 0), np.roll(top, -1, 0), top], axis=1)
    fans = np.array([(0, n, n + 1, n + 2) for n in range(1, count - 2, 2)])
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    around = (corners + np.arange(count)[:, None, None] * (1, 0)) / (count, 1)
    caps = np.tile(0.05 * corners + 0.9, (2 * len(fans), 1, 1))
    return np.concatenate([sides, top[fans], bottom[fans[:, ::-1]]]), np.concatenate([around, caps])


@cache
def _buffers() -> tuple[Any, list[tuple[Any, Any]]]:
    panda.load_prc_file_data("", "notify-level error")
    pipe = panda.GraphicsPipeSelection.get_global_ptr().make_pipe(
        "TinyOffscreenGraphicsPipe", "p3tinydisplay"
    )
    engine, properties, buffers = panda.GraphicsEngine(pipe), panda.FrameBufferProperties(), []
    properties.rgb_color, properties.depth_bits = True, 1
    for coarser in 1, COARSER:
        size = panda.WindowProperties.size(*(side // coarser for side in SIZE))
        buffer = engine.make_output(pipe, "view", 0, properties, size, pipe.BF_refuse_window)
        buffer.add_render_texture(texture := panda.Texture(), buffer.RTM_copy_ram)
        buffer.set_clear_color((0.8, 0.8, 0.78, 1) if coarser == 1 else (0, 0, 0, 1))
        buffers.append((texture, buffer.make_display_region()))
    return engine, buffers


def _states() -> tuple[Any, Any]:
    """For colour, and for the faces' numbers."""
    faces = panda.RenderState.make(panda.ColorAttrib.make_vertex(), _OVERRIDE)
    for off in panda.TextureAttrib, panda.LightAttrib:
        faces = faces.add_attrib(off.make_all_off(), _OVERRIDE)
    faces = faces.add_attrib(panda.ColorScaleAttrib.make_off(), _OVERRIDE)
    return panda.RenderState.make(panda.ColorAttrib.make_flat((1, 1, 1, 1)), _OVERRIDE), faces


def _camera(state: Any) -> Any:
    lens = panda.PerspectiveLens()
    lens.film_size, lens.focal_length, lens.near, lens.far = SIZE, FOCAL, 0.15, 40
    camera = panda.Camera("camera", lens)
    camera.initial_state = state
    return camera


def _texture(image: Array) -> Any:
    texture = panda.Texture()
    texture.setup_2d_texture(*image.shape[1::-1], texture.T_unsigned_byte, texture.F_rgb)
    texture.set_ram_image(image[::-1].tobytes())
    texture.minfilter, texture.magfilter = texture.FT_linear_mipmap_nearest, texture.FT_linear
    return texture


def _pixels(texture: Any) -> Array:
    rows = np.frombuffer(texture.get_ram_image(), np.uint8).reshape(texture.get_y_size(), -1, 4)
    image: Array = cv2.flip(cv2.cvtColor(rows, cv2.COLOR_BGRA2BGR), 0)
    return image
