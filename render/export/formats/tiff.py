from __future__ import annotations

from pathlib import Path

from render.base.lazy import Array, np
from render.export.output import ExportContext
from render.export.prepress import Printable, Raster, plates_key, profile_key
from render.version import VERSION

# Plain TIFF ends at 4 GiB, and how well the strips will compress is not known beforehand.
_BIGTIFF_FROM = 2**32 - 2**26
_PHOTOMETRICS = {"L": "minisblack", "RGB": "rgb", "RGBA": "rgb", "CMYK": "separated"}


class Tiff(Printable):
    """Lossless, for print shops. Becomes BigTIFF from 4 GB of raw pixels."""

    plates = plates_key()
    profile = profile_key()

    def write(self, context: ExportContext, path: Path) -> None:
        for raster in self.rasters(self.picture(context), path):
            self._write(context, raster)

    def _write(self, context: ExportContext, raster: Raster) -> None:
        import tifffile
        from zlib_ng import zlib_ng

        tile = self.sheet.whole
        channels = len(raster.mode)

        def deflate(values: Array) -> bytes:
            return zlib_ng.compress(np.ascontiguousarray(values).data, 6)

        tifffile.imwrite(
            raster.path,
            self.encoded(context, raster, deflate),
            shape=(tile.height, tile.width, channels)[: 3 if channels > 1 else 2],
            dtype="uint8",
            bigtiff=tile.height * tile.width * channels > _BIGTIFF_FROM,
            photometric=_PHOTOMETRICS[raster.mode],
            planarconfig="contig" if channels > 1 else None,
            extrasamples=["unassalpha"] if raster.mode == "RGBA" else None,
            compression="zlib",
            rowsperstrip=self.strip_rows,
            resolution=(self.dpi, self.dpi),
            resolutionunit="inch",
            iccprofile=raster.profile,
            description=context.recipe,
            software=f"knight-render {VERSION}",
            metadata=None,
        )
