/** A Sammon projection beside the map. A brush on either marks the same trajectories on both. */
import { useCallback, useMemo, useState } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, distanceUnit, score, whole } from "../../format";
import { useShapes } from "../../map/shapes";
import type { Box, Project } from "../../map/TrajectoryMap";
import { Brushed } from "../../parts/Brush";
import { RadiusSlider } from "../../parts/controls";
import { Panel } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { Clustering } from "../clusters/Clustering";
import { SaveCut, tryCut } from "../clusters/cuts";
import { useVisibility } from "../clusters/visibility";
import { holds, passing, useBox } from "../sammon/boxes";
import { Plane } from "../sammon/Plane";
import "../sammon/sammon.css";

export default function Sammon({ run }: { run: Run }) {
  const base = path`/runs/${run.name}`;
  const [radius] = useNumber("radius");
  const [picked, pick] = useParameter("trajectory");
  const [[brushed, setBrushed], [area, setArea]] = [useBox("brush"), useBox("area")];
  const [frame, setFrame] = useBox("frame");
  const [isDrawing, setDrawing] = useState(false);

  const visibility = useVisibility();
  const projection = useApi<Schemas["Projection"]>(`${base}/projection`);
  const cells = useApi<Schemas["Cells"]>(withQuery(`${base}/tessellation`, { radius }));
  const found = {
    cut: { ...cells, value: cells.value?.cut },
    colouring: { ...cells, value: cells.value?.colouring },
  };
  const [shapes, points, colouring] = [useShapes(run).value, projection.value?.points, found.colouring.value];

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
  const map = {
    stress,

    onBox: isDrawing ? (box: Box) => (setArea(box), setDrawing(false)) : undefined,
    overlay: (project: Project) => area && <Brushed corners={[area, area.slice(2)].map(project)} />,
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
  const tools = (
    <>
      <span class="quiet" role="status">
        {stress
          ? `${whole(points!.filter((_, row) => stress(row)).length)} marked`
          : "Drag to mark trajectories"}
      </span>
      {brushed && <button onClick={() => (setFrame(brushed), setBrushed(null))}>Zoom</button>}
      {frame && <button onClick={() => setFrame(null)}>Whole</button>}
      {stress && <button onClick={() => (setBrushed(null), setArea(null))}>Clear</button>}
    </>
  );
  const title = (
    <>
      Projection{" "}
      {"stress" in run.metrics && (
        <span class="quiet" title="How much the plane distorts the distances. 0 is not at all">
          stress {score(run.metrics.stress)}
        </span>
      )}
    </>
  );
  const beside = (
    <Panel title={title} class="projection fills" tools={tools}>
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
            onChange={(to) => tryCut("radius", to)}
          />
          {cells.value && <span class="quiet">{counted(cells.value.cut.count, "cluster")}</span>}
          <SaveCut run={run} name="radius" value={radius} />
        </div>
      )}
    </Panel>
  );
  return (
    <Clustering
      run={run}
      found={found}
      unsaved={radius !== null}
      map={map}
      beside={beside}
      besideWidth="40%"
    />
  );
}
