/** A TRACLUS run: its corridors on the map, their segments, and the curve that chose eps. */
import { LineLayer } from "@deck.gl/layers";
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { percent, rounded, whole } from "../../format";
import { useRunShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";
import { arrows, grey, lineLayers, lineTag, Warnings } from "../traclass/drawing";
import { EntropyCurve } from "../traclass/EntropyCurve";
import "../traclass/traclass.css";

interface Members {
  origin: [number, number];
  clusters: Int32Array;
  ends: Float32Array;
}

const [MOST_ROWS, MOST_TAGS] = [300, 40];

function memberLayer({ origin, clusters, ends }: Members) {
  const at = (i: number): [number, number] => [origin[0] + ends[i], origin[1] + ends[i + 1]];
  return new LineLayer({
    id: "segments",
    data: clusters,
    getSourcePosition: (_, { index }) => at(4 * index),
    getTargetPosition: (_, { index }) => at(4 * index + 2),
    getColor: (cluster: number) => [...clusterColour(cluster), 110],
  });
}

export default function Traclus({ run }: { run: Run }) {
  const shapes = useRunShapes(run);
  const loaded = useApi<Schemas["CorridorReport"]>(path`/runs/${run.name}/corridors`);
  const [chosen, choose] = useNumber("corridor");
  const [all, showAll] = useParameter("segments");
  const members = useApi<Members>(
    all || chosen !== null
      ? withQuery(path`/runs/${run.name}/segments`, { cluster: chosen ?? undefined })
      : null,
    { read: getPacked },
  ).value;
  const report = loaded.value;
  const lines = useMemo(
    () =>
      (report?.corridors ?? []).map((one) => ({
        ...one,
        colour: clusterColour(one.cluster),
        faint: chosen !== null && chosen !== one.cluster,
      })),
    [report, chosen],
  );
  const layers = useMemo(
    () => [...(members ? [() => memberLayer(members)] : []), ...lineLayers(lines)],
    [lines, members],
  );
  if (!shapes.value || !report) return <Awaiting for={[shapes, loaded]} class="subroutes" />;

  const unit = shapes.value.geographic ? "m" : "units";
  const { eps, min_lns, min_trajectories, directed } = run.parameters as Record<string, number>;
  return (
    <div class="subroutes">
      <TrajectoryMap
        shapes={shapes.value}
        paint={grey}
        layers={layers}
        overlay={directed ? arrows(lines) : undefined}
        tags={lines.slice(0, MOST_TAGS).map(lineTag)}
        onPoint={(_, one) => choose(one?.cluster ?? null)}
      >
        <button
          aria-pressed={!!all}
          title="Colour the segments of every corridor"
          onClick={() => showAll(all ? null : 1)}
        >
          Segments
        </button>
      </TrajectoryMap>
      <aside>
        <Warnings warnings={report.warnings} />
        <section class="panel fills">
          <header>
            <h2>Corridors</h2>
            <span class="quiet">
              {percent(run.metrics.length_in_corridors, 0)} of the length of {whole(run.metrics.segments)}{" "}
              segments
            </span>
          </header>
          <div class="scrolls">
            <table class="corridors">
              <thead>
                <tr>
                  <th>Corridor</th>
                  <th class="number" title="Those that have a segment in it">
                    Trajectories
                  </th>
                  <th class="number">Segments</th>
                  <th class="number">Length, {unit}</th>
                </tr>
              </thead>
              <tbody>
                {lines.slice(0, MOST_ROWS).map((one) => (
                  <tr aria-selected={one.cluster === chosen}>
                    <td>
                      <button
                        class="link"
                        onClick={() => choose(one.cluster === chosen ? null : one.cluster)}
                      >
                        <Swatch colour={one.colour} /> {one.cluster}
                      </button>
                    </td>
                    <td class="number">{whole(one.trajectories)}</td>
                    <td class="number">{whole(one.segments)}</td>
                    <td
                      class="number"
                      title={one.length ? undefined : "Too few segments lie side by side to give a line"}
                    >
                      {rounded(one.length || null)}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
            {lines.length > MOST_ROWS && <p class="quiet">The export has all {whole(lines.length)}.</p>}
          </div>
        </section>
        <section class={`panel ${report.curve.length ? "entropy" : ""}`}>
          <h2>Neighbourhoods</h2>
          <p class="quiet">
            eps is {rounded(eps)} {unit}, {report.curve.length ? "where the entropy is least" : "as given"}. A
            core has {min_lns} neighbours, and a corridor {min_trajectories} trajectories.
          </p>
          {!!report.curve.length && <EntropyCurve curve={report.curve} eps={eps} unit={unit} />}
        </section>
      </aside>
    </div>
  );
}
