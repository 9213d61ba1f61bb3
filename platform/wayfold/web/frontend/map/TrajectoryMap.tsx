/** The map: pan, zoom and pick, for geographic and planar data. */
import type { PickingInfo, Viewport } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer } from "@deck.gl/layers";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { useFlag, useNumbers } from "../address";
import type { Dataset, Run } from "../api/requests";
import { Brush } from "../parts/Brush";
import { Toggle } from "../parts/controls";
import { useSize } from "../parts/size";
import { Awaiting, Problem } from "../parts/states";
import { outlineLayers, streetLayers } from "./basemap";
import { bulk, type Camera, cameraOf, fit, near, scaleBar, viewFor, viewState } from "./camera";
import { drawnCount, type Layers, useDeck } from "./deck";
import { type Paint, segmentsOf, type Shapes, useShapes } from "./shapes";
import { type Tag, Tags } from "./tags";

/** Gives the pixel of a place. */
export type Project = (at: number[]) => number[];
export type Box = [west: number, south: number, east: number, north: number];

export interface MapProps {
  shapes: Shapes;
  /** What the camera first fits; by default the shapes. */
  frame?: Shapes;
  /** Keep `paint` and `stress` the same between renders unless the colours change. */
  paint: Paint;
  /** The rows to draw thicker, over the rest. */
  stress?: Paint;
  /** A path to outline and to send a dot along. */
  trace?: number[][][];
  tags?: Tag[];
  onPick?: (name: string | null) => void;
  /** More layers, over the trajectories. Keep the list the same between renders unless they change. */
  layers?: Layers;
  /** SVG over the map. */
  overlay?: (project: Project) => ComponentChildren;
  /** A click, with its place and the object of one of `layers` that is there. */
  onPoint?: (at: number[], object?: any) => void;
  /** While this is given, dragging draws a box and does not pan. */
  onBox?: (box: Box) => void;
  /** Maps that use the same name in the address share a camera. */
  cameraName?: string;
  /** What is drawn, in words; by default the count of trajectories. */
  count?: string;
  /** The legend. */
  children?: ComponentChildren;
}

function useLayers(id: string, shapes: Shapes, paint: Paint | undefined, thick: boolean): Layers {
  return useMemo(() => {
    if (!paint) return [];
    const { segments, rows, dots } = segmentsOf(shapes, paint);
    const crowding = Math.sqrt(new Set(rows.subarray(0, segments.length)).size);
    const opacity = Math.min(Math.max((thick ? 12 : 6) / crowding, 0.06), 1);
    const width = Math.min(Math.max((thick ? 25 : 15) / crowding, thick ? 1.6 : 1.1), 3);
    return [
      () => new LineLayer({ id, data: segments, getWidth: width, opacity, pickable: true, rows }),
      () =>
        new ScatterplotLayer<(typeof dots)[number]>({
          id: `${id}-dots`,
          data: dots,
          getPosition: (dot) => dot.at,
          getFillColor: (dot) => [...dot.colour],
          getRadius: thick ? 4 : 3,
          radiusUnits: "pixels",
          pickable: true,
        }),
    ];
  }, [shapes, paint]);
}

export function TrajectoryMap(props: MapProps) {
  const { shapes, trace, tags = [] } = props;
  const { geographic } = shapes;
  const [box, size] = useSize();
  const { canvas, deck, status, failure } = useDeck();
  const [saved, save] = useNumbers(props.cameraName ?? "view", 3);
  const [streets] = useFlag("streets");
  const extent = useMemo(() => bulk(props.frame ?? shapes), [shapes, props.frame]);
  const view = useMemo(() => viewFor(geographic), [geographic]);
  const camera = (saved?.slice(0, 3) as Camera) ?? fit(geographic, extent, size);
  const state: any = viewState(geographic, camera);
  const viewport = view.makeViewport({ ...size, viewState: state }) as Viewport | null;
  const layers = [
    ...useLayers("all", shapes, props.paint, false),
    ...useLayers("stressed", shapes, props.stress, true),
    ...(props.layers ?? []),
  ];
  const look = ([x, y, zoom]: Camera) => save([x, y, +zoom.toFixed(3)]);

  useEffect(() => {
    if (!viewport) return;
    const under = !geographic ? [] : streets ? streetLayers(viewport) : outlineLayers(camera[2]);
    deck.current!.setProps({
      views: view,
      viewState: state,
      layers: [...under, ...layers.map((make) => make())],
      onViewStateChange: (change: { viewState: any }) => look(cameraOf(change.viewState)),
      onClick: ({ layer, index, object, coordinate }: PickingInfo) => {
        const isOwn = !!layer && /^(all|stressed)(-dots)?$/.test(layer.id);
        props.onPick?.(isOwn ? shapes.names[object?.row ?? (layer.props as any).rows[index]] : null);
        if (coordinate) props.onPoint?.(coordinate, isOwn ? undefined : object);
      },
    });
  }, [
    view,
    ...camera,
    size,
    streets,
    shapes,
    props.paint,
    props.stress,
    props.layers,
    props.onPick,
    props.onPoint,
  ]);

  // The world repeats. A point is drawn on the copy nearest to the camera, or on that of its anchor.
  const project = ([x, y]: number[], anchor = x) =>
    viewport?.project([geographic ? x + near(anchor, camera[0]) - anchor : x, y]).slice(0, 2) ?? [0, 0];
  const line = trace
    ?.map(
      (piece) => `M${[piece[0], ...piece].map((at) => project(at, piece[piece.length >> 1][0])).join("L")}`,
    )
    .join("");
  const bar = scaleBar(geographic, camera);

  return (
    <div class="map" ref={box} data-status={status}>
      <canvas ref={canvas} tabIndex={0} role="img" aria-label="Map. Arrow keys pan; plus and minus zoom" />
      <svg aria-hidden="true">
        {line && (
          <g class="trace">
            <path d={line} class="halo" />
            <path d={line} />
            <circle r="6" style={{ offsetPath: `path("${line}")` }} key={trace} />
          </g>
        )}
        {viewport && props.overlay?.((at) => project(at))}
        <Tags tags={tags} project={(at) => project(at)} />
      </svg>
      {props.onBox && viewport && (
        <Brush
          onBox={([left, top, right, bottom]) => {
            const [[x0, y0], [x1, y1]] = [
              [left, bottom],
              [right, top],
            ].map((at) => viewport.unproject(at));
            props.onBox!([x0, Math.min(y0, y1), x1, Math.max(y0, y1)]);
          }}
        />
      )}
      <div class="tools">
        <button aria-label="Zoom in" onClick={() => look([camera[0], camera[1], camera[2] + 1])}>
          +
        </button>
        <button aria-label="Zoom out" onClick={() => look([camera[0], camera[1], camera[2] - 1])}>
          −
        </button>
        <button onClick={() => save(null)}>Fit</button>
        {geographic && (
          <Toggle
            name="streets"
            title="Fetches tiles from OpenStreetMap, which then learns what area you are looking at"
          >
            Streets
          </Toggle>
        )}
      </div>
      <div class="legend">{props.children}</div>
      <div class="footing">
        <span class="scale" style={{ width: `${bar.pixels}px` }}>
          {bar.label}
        </span>
        <span>
          {props.count ?? drawnCount(shapes)}
          {geographic && streets && " · © OpenStreetMap contributors"}
        </span>
      </div>
      <Problem error={failure} />
    </div>
  );
}

/** The map of a dataset or a run, once its trajectories have come. */
export function MapOf({ of, ...props }: { of: Run | Dataset } & Omit<MapProps, "shapes">) {
  const shapes = useShapes(of);
  return shapes.value ? (
    <TrajectoryMap {...props} shapes={shapes.value} />
  ) : (
    <Awaiting for={[shapes]} class="map" />
  );
}
