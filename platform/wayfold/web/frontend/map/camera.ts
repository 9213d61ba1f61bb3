/** Where a map looks: longitude and latitude, or x and y, and the zoom. */
import { MapView, OrthographicView, WebMercatorViewport } from "@deck.gl/core";
import { distance } from "../format";
import { usualRange } from "./deck";
import { fixAt, type Shapes } from "./shapes";

export type Camera = [x: number, y: number, zoom: number];
type Size = { width: number; height: number };

const MARGIN = 28;
const EQUATOR_METRES = 40_075_017;

export function viewFor(geographic: boolean) {
  const controller = { dragRotate: false, touchRotate: false };
  return geographic
    ? new MapView({ repeat: true, controller })
    : new OrthographicView({ flipY: false, controller });
}

export function viewState(geographic: boolean, [x, y, zoom]: Camera) {
  return geographic
    ? { longitude: x, latitude: y, zoom, minZoom: -2, maxZoom: 22 }
    : { target: [x, y, 0], zoom };
}

export function cameraOf(state: Record<string, any>): Camera {
  const [x, y] = state.target ?? [state.longitude, state.latitude];
  return [x, y, state.zoomX ?? state.zoom];
}

/** The copy of a longitude that is nearest to another. */
export const near = (longitude: number, other: number) =>
  longitude - 360 * Math.round((longitude - other) / 360);

/** West, south, east and north of nearly all fixes. */
export function bulk(shapes: Shapes): number[] {
  const count = shapes.fixes.length / 2;
  const stride = Math.ceil(count / 50_000);
  const fixes = Array.from({ length: Math.ceil(count / stride) }, (_, i) => fixAt(shapes, i * stride));
  const width = ([low, high]: number[]) => high - low;
  const plain = usualRange(fixes.map(([x]) => x));
  const pacific = shapes.geographic ? usualRange(fixes.map(([x]) => near(x, 180))) : plain;
  const [west, east] = width(pacific) < width(plain) - 1 ? pacific : plain;
  const [south, north] = usualRange(fixes.map(([, y]) => y));
  return [west, south, east, north];
}

export function fit(geographic: boolean, [west, south, east, north]: number[], size: Size): Camera {
  const [width, height] = [size.width, size.height].map((pixels) => Math.max(pixels - 2 * MARGIN, 1));
  if (geographic) {
    const corners: [[number, number], [number, number]] = [
      [west, south],
      [east, north],
    ];
    return cameraOf(new WebMercatorViewport({ width, height }).fitBounds(corners, { maxZoom: 19 }));
  }
  const scale = Math.min(width / (east - west), height / (north - south));
  return [(west + east) / 2, (south + north) / 2, Number.isFinite(scale) ? Math.log2(scale) : 0];
}

/** A round distance and its length on the screen. */
export function scaleBar(geographic: boolean, [, y, zoom]: Camera): { label: string; pixels: number } {
  const perPixel = (geographic ? (EQUATOR_METRES * Math.cos((y * Math.PI) / 180)) / 512 : 1) / 2 ** zoom;
  const power = 10 ** Math.floor(Math.log10(160 * perPixel));
  const length = Number(([5, 2, 1].find((step) => step * power <= 160 * perPixel)! * power).toPrecision(1));
  return { label: distance(length, geographic), pixels: length / perPixel };
}
