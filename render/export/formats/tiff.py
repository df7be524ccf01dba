from __future__ import annotations

from pathlib import Path

from render.draw.pixels import straight
from render.export.output import Artwork
from render.export.still import Still, srgb_profile
from render.lazy import Array
from render.version import VERSION

# Plain TIFF ends at 4 GiB, and how well the strips will compress is not known beforehand.
_BIGTIFF_FROM = 2**32 - 2**26


class Tiff(Still):
    """Lossless sRGB for print shops. Becomes BigTIFF from 4 GB of raw pixels."""

    def write(self, art: Artwork, path: Path) -> None:
        import tifffile
        from zlib_ng import zlib_ng

        picture = self.picture(art)
        tile = self.page.whole
        alpha = not picture.background.opaque
        channels = 4 if alpha else 3

        def deflate(pixels: Array) -> bytes:
            return zlib_ng.compress(straight(pixels, alpha).data, 6)

        tifffile.imwrite(
            path,
            self.strips(art, picture, deflate),
            shape=(tile.height, tile.width, channels),
            dtype="uint8",
            bigtiff=tile.height * tile.width * channels > _BIGTIFF_FROM,
            photometric="rgb",
            planarconfig="contig",
            extrasamples=["unassalpha"] if alpha else None,
            compression="zlib",
            rowsperstrip=self.strip_rows,
            resolution=(self.dpi, self.dpi),
            resolutionunit="inch",
            iccprofile=srgb_profile(),
            description=art.recipe,
            software=f"knight-render {VERSION}",
            metadata=None,
        )
