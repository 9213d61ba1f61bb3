/** A scene that can be turned, zoomed and picked from. */
import { OrbitView, type PickingInfo } from "@deck.gl/core";
import { LineLayer, ScatterplotLayer } from "@deck.gl/layers";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { useNumbers } from "../../address";
import { type Colour, grey, INK } from "../../colours";
import { useDeck } from "../../map/deck";
import { useSize } from "../../parts/size";
import { Problem } from "../../parts/states";
import { Frame } from "./Frame";
import { dots, type Scene, segments } from "./scene";

interface Props {
  scene: Scene;
  paint: (row: number) => Colour;
  /** The row to draw thicker, or -1. */
  picked: number;
  onPick: (row: number | null) => void;
  children: ComponentChildren;
}

/** Each is the turn and the tilt in degrees, and the zoom from that which fits. */
const CAMERAS = { Corner: [-30, 22, 0], Front: [0, 0, 0.3], Top: [0, 89.9, 0.3] };
const VIEW = new OrbitView({ orbitAxis: "Z", orthographic: true, near: -1e4, far: 1e4, controller: true });

export function Orbit({ scene, paint, picked, onPick, children }: Props) {
  const [box, size] = useSize();
  const { canvas, deck, status, failure } = useDeck();
  const [saved, save] = useNumbers("orbit", 3);
  const [turn, tilt, zoom, ...target] = saved ?? CAMERAS.Corner;
  const fitting = Math.log2(Math.max(Math.min((size.width - 180) / 2.9, (size.height - 110) / 2.45), 1));
  const state: any = {
    target: target.length === 3 ? target : [0, 0, 0],
    rotationOrbit: turn,
    rotationX: tilt,
    minRotationX: 0,
    maxRotationX: 89.9,
    zoom: fitting + zoom,
  };
  const viewport = VIEW.makeViewport({ ...size, viewState: state });

  const drawn = useMemo(() => {
    const crowding = Math.sqrt(new Set(scene.rows).size);
    return {
      lines: segments(scene, paint),
      shadows: segments(scene, grey, -scene.half[2]),
      dots: dots(scene),
      opacity: Math.min(Math.max(12 / crowding, 0.15), 1),
      width: Math.min(Math.max(20 / crowding, 1.2), 3),
    };
  }, [scene, paint]);
  const stressed = useMemo(() => {
    const [first, stop] = [scene.rows.indexOf(picked), scene.rows.lastIndexOf(picked) + 1];
    const [from, to] = [scene.from, scene.to].map((ends) => ends.subarray(3 * first, 3 * stop));
    return segments({ ...scene, from, to, rows: scene.rows.subarray(first, stop) }, () => INK);
  }, [scene, picked]);

  useEffect(() => {
    if (!viewport) return;
    const { opacity, width } = drawn;
    // Translucent lines must not hide those behind them.
    const parameters = { depthCompare: "always" } as const;
    deck.current!.setProps({
      views: VIEW,
      viewState: state,
      layers: [
        new LineLayer({ id: "shadows", data: drawn.shadows, opacity: opacity / 2, parameters }),
        new LineLayer({
          id: "lines",
          data: drawn.lines,
          getWidth: width,
          opacity,
          pickable: true,
          parameters,
        }),
        new ScatterplotLayer<(typeof drawn.dots)[number]>({
          id: "dots",
          data: drawn.dots,
          getPosition: (dot) => dot.at,
          getFillColor: (dot) => [...paint(dot.row)],
          getRadius: 2,
          radiusUnits: "pixels",
          billboard: true,
          pickable: true,
          parameters,
        }),
        new LineLayer({ id: "picked", data: stressed, getWidth: 3.5, parameters }),
      ],
      onViewStateChange: ({ viewState: to }: { viewState: any }) =>
        save(
          [to.rotationOrbit, to.rotationX, to.zoom - fitting, ...to.target].map((value) => +value.toFixed(3)),
        ),
      onClick: ({ layer, index, object }: PickingInfo) =>
        onPick(layer ? (object?.row ?? scene.rows[index]) : null),
    });
  }, [drawn, stressed, size, saved]);

  return (
    <div class="map orbit" ref={box} data-status={status}>
      {viewport && <Frame scene={scene} project={(at) => viewport.project(at)} />}
      <canvas
        ref={canvas}
        tabIndex={0}
        role="img"
        aria-label="Space-time cube. Drag to turn it; hold Shift to move it"
      />
      <div class="tools">
        {Object.entries(CAMERAS).map(([name, camera]) => (
          <button onClick={() => save(camera)}>{name}</button>
        ))}
      </div>
      {children}
      <Problem error={failure} />
    </div>
  );
}
