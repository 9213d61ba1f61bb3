/** A Sammon projection beside the map. A brush on either marks the same trajectories on both. */
import { useCallback, useMemo, useState } from "preact/hooks";
import { leaveFor, setParameter, useList, useNumber, useParameter } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, score, whole } from "../../format";
import { near } from "../../map/camera";
import { fixAt, type Shapes } from "../../map/shapes";
import type { Box } from "../../map/TrajectoryMap";
import { Awaiting, Problem } from "../../parts/states";
import { distanceUnit } from "../optics/unit";
import { Clustering, useClusters } from "../run/Clustering";
import { useVisibility } from "../run/ClusterList";
import { RadiusSlider } from "../run/Summary";
import { Plane } from "../sammon/Plane";
import "../sammon/sammon.css";

function useBox(name: string): [Box | null, (box: Box | null) => void] {
  const [sides, set] = useList(name);
  const box = useMemo(() => sides.map(Number) as Box, [sides.join()]);
  const isSound = box.length === 4 && box.every(Number.isFinite);
  return [isSound ? box : null, (to) => set(to?.map((side) => +side.toPrecision(9)) ?? [])];
}

const holds = ([west, south, east, north]: Box, [x, y]: number[]) =>
  west <= x && x <= east && south <= y && y <= north;

/** The rows that have a step through a box. */
function passing(shapes: Shapes, box: Box): Set<number> {
  const found = new Set<number>();
  const middle = (box[0] + box[2]) / 2;
  shapes.owners.forEach((row, piece) => {
    const [first, last] = [shapes.offsets[piece], shapes.offsets[piece + 1] - 1];
    for (let fix = first; fix <= last && !found.has(row); fix++) {
      const [from, to] = [fixAt(shapes, fix), fixAt(shapes, Math.min(fix + 1, last))];
      const shift = [shapes.geographic ? near(from[0], middle) - from[0] : 0, 0];
      // The shares of the step between which it is within the box's range on each axis.
      const within = [0, 1].map((axis) =>
        [box[axis], box[axis + 2]].map((side) => (side - from[axis] - shift[axis]) / (to[axis] - from[axis])),
      );
      const enters = Math.max(0, ...within.map((shares) => Math.min(...shares)));
      if (enters <= Math.min(1, ...within.map((shares) => Math.max(...shares)))) found.add(row);
    }
  });
  return found;
}

export default function Sammon({ run }: { run: Run }) {
  const base = path`/runs/${run.name}`;
  const [radius, setRadius] = useNumber("radius");
  const [picked, pick] = useParameter("trajectory");
  const [[brushed, setBrushed], [area, setArea]] = [useBox("brush"), useBox("area")];
  const [frame, setFrame] = useBox("frame");
  const [isDrawing, setDrawing] = useState(false);
  const { act, busy, error } = useAction();
  const visibility = useVisibility();
  const projection = useApi<Schemas["Projection"]>(`${base}/projection`);
  const cells = useApi<Schemas["Cells"]>(withQuery(`${base}/tessellation`, { radius }));
  const found = {
    ...useClusters(run),
    cut: { ...cells, value: cells.value?.cut },
    colouring: { ...cells, value: cells.value?.colouring },
    unsaved: radius !== null,
  };
  const [shapes, points, colouring] = [found.shapes.value, projection.value?.points, found.colouring.value];

  const paint = useCallback(
    (row: number) => {
      const cluster = colouring?.clusters[row];
      return cluster === undefined || !visibility.shows(cluster)
        ? null
        : clusterColour(colouring!.colours[cluster]);
    },
    [colouring, visibility.key],
  );
  const marked = useMemo(() => {
    if (!shapes || !points || !(brushed || area)) return null;
    const through = area && passing(shapes, area);
    return points.map((point, row) => (!brushed || holds(brushed, point)) && (through?.has(row) ?? true));
  }, [shapes, points, brushed, area]);
  const stress = useMemo(
    () => (marked ? (row: number) => (marked[row] ? paint(row) : null) : undefined),
    [marked, paint],
  );

  const unit = distanceUnit(run, shapes?.geographic);
  const save = () =>
    act(async () => leaveFor(path`/runs/${(await post<Run>(`${base}/cuts`, { radius })).name}`));
  const resize = (to: number | null) => (setRadius(to), setParameter("hide", null));
  const map = {
    stress,
    muted: !!stress,
    onBox: isDrawing ? (box: Box) => (setArea(box), setDrawing(false)) : undefined,
    overlay: (project: (at: number[]) => number[]) => {
      const [from, to] = area ? [project(area), project(area.slice(2))] : [];
      return from && to && <path class="brushed" d={`M${from}H${to[0]}V${to[1]}H${from[0]}Z`} />;
    },
    children: (
      <button
        aria-pressed={isDrawing}
        title="Drag a box to mark what passes through it"
        onClick={() => setDrawing(!isDrawing)}
      >
        Brush
      </button>
    ),
  };
  const beside = (
    <section class="panel projection">
      <header>
        <h2>
          Projection{" "}
          {"stress" in run.metrics && (
            <span class="quiet" title="How much the plane distorts the distances. 0 is not at all">
              stress {score(run.metrics.stress)}
            </span>
          )}
        </h2>
        <span class="quiet" role="status">
          {stress
            ? `${whole(points!.filter((_, row) => stress(row)).length)} marked`
            : "Drag to mark trajectories"}
        </span>
        {brushed && <button onClick={() => (setFrame(brushed), setBrushed(null))}>Zoom</button>}
        {frame && <button onClick={() => setFrame(null)}>Whole</button>}
        {stress && <button onClick={() => (setBrushed(null), setArea(null))}>Clear</button>}
      </header>
      {projection.value && cells.value ? (
        <Plane
          projection={projection.value}
          cells={cells.value}
          frame={frame ?? projection.value.extent}
          {...{ unit, paint, stress, brushed }}
          picked={picked === null ? -1 : projection.value.trajectories.indexOf(picked)}
          onBrush={setBrushed}
          onPick={(row) => pick(row === null ? null : projection.value!.trajectories[row])}
        />
      ) : (
        <Awaiting for={[projection, cells]} class="plot" />
      )}
      {run.kind !== "apply" && projection.value && (
        <div class="row">
          <RadiusSlider
            value={radius ?? (run.parameters.radius as number)}
            usual={projection.value.usual_radius}
            reach={8}
            unit={unit}
            onChange={resize}
          />
          {cells.value && <span class="quiet">{counted(cells.value.cut.count, "cluster")}</span>}
          <button disabled={radius === null} onClick={() => resize(null)}>
            Reset
          </button>
          <button class="primary" disabled={busy || radius === null} onClick={save}>
            Save cut
          </button>
        </div>
      )}
      <Problem error={error} />
    </section>
  );
  return <Clustering run={run} found={found} map={map} beside={beside} />;
}
