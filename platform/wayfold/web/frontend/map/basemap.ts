/** What lies under the trajectories: coasts and borders that work offline, or street tiles on request. */
import type { Layer, Viewport } from "@deck.gl/core";
import { BitmapLayer, LineLayer } from "@deck.gl/layers";
import { mesh } from "topojson-client";
import atlas from "world-atlas/countries-50m.json";

type Segment = [number[], number[]];
// The outlines are off by kilometres. Any closer, they would put ships on land.
const CLOSEST_OUTLINE_ZOOM = 8;
let outlines: Promise<Segment[]> | undefined;
const tiles = new Map<string, Promise<ImageBitmap | null>>();

async function readOutlines(): Promise<Segment[]> {
  const lines = mesh(await (await fetch(atlas as unknown as string)).json()).coordinates;
  const segments = lines.flatMap((line) => line.slice(1).map((end, i): Segment => [line[i], end]));
  return segments.filter(([from, to]) => Math.abs(from[0] - to[0]) < 180);
}

export function outlineLayers(zoom: number): Layer[] {
  if (zoom > CLOSEST_OUTLINE_ZOOM) return [];
  return [
    new LineLayer<Segment>({
      id: "outlines",
      data: (outlines ??= readOutlines()),
      getSourcePosition: ([from]) => from as [number, number],
      getTargetPosition: ([, to]) => to as [number, number],
      getColor: [150, 158, 168],
    }),
  ];
}

function tile(key: string): Promise<ImageBitmap | null> {
  if (!tiles.has(key)) {
    if (tiles.size > 300) tiles.delete(tiles.keys().next().value!);
    // OpenStreetMap's terms ask for a referrer.
    const answer = fetch(`https://tile.openstreetmap.org/${key}.png`, { referrerPolicy: "origin" });
    tiles.set(
      key,
      answer.then(async (image) => createImageBitmap(await image.blob())).catch(() => null),
    );
  }
  return tiles.get(key)!;
}

export function streetLayers(viewport: Viewport): Layer[] {
  const level = Math.min(Math.max(Math.round(viewport.zoom + 1), 0), 19);
  const count = 2 ** level;
  const column = (lon: number) => Math.floor(((lon + 180) / 360) * count);
  const row = (lat: number) =>
    Math.floor((0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / 2 / Math.PI) * count);
  const lon = (x: number) => (x / count) * 360 - 180;
  const lat = (y: number) => (Math.atan(Math.sinh(Math.PI * (1 - (2 * y) / count))) * 180) / Math.PI;
  const [west, south, east, north] = viewport.getBounds();
  const layers = [];
  for (let i = column(west); i <= Math.min(column(east), column(west) + count - 1); i++) {
    for (let y = Math.max(row(north), 0); y <= Math.min(row(south), count - 1); y++) {
      const x = ((i % count) + count) % count;
      const [id, bounds] = [`${level}/${x}/${y}`, [lon(x), lat(y + 1), lon(x + 1), lat(y)] as const];
      layers.push(
        new BitmapLayer({ id, image: tile(id) as any, bounds: [...bounds], desaturate: 0.8, opacity: 0.5 }),
      );
    }
  }
  return layers;
}
