/** The clusters as a deliverable: their centre lines on the map, what is typical of each, and their names. */
import { PathLayer } from "@deck.gl/layers";
import { useMemo } from "preact/hooks";
import { useNumber } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { GREY } from "../../colours";
import { duration, rounded, whole } from "../../format";
import { useRunShapes } from "../../map/shapes";
import { type Tag, TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting, Problem } from "../../parts/states";
import { usePalette } from "./Summary";

type Profile = Schemas["Profile"];

const [MOST_ROWS, MOST_TAGS] = [300, 40];
const grey = () => GREY;

function Hours({ hours, peak_hour }: Profile) {
  const most = Math.max(...hours!);
  return (
    <svg class="hours" viewBox="0 0 24 1" preserveAspectRatio="none" role="img">
      <title>{`Most start at ${peak_hour}:00 UTC`}</title>
      {hours!.map((count, hour) => (
        <rect x={hour} width={0.85} y={1 - count / most} height={count / most} />
      ))}
    </svg>
  );
}

export function Profiles({ run }: { run: Run }) {
  const shapes = useRunShapes(run);
  const loaded = useApi<Profile[]>(path`/runs/${run.name}/profiles`);
  const [chosen, choose] = useNumber("profile");
  const { act, error } = useAction();
  const [profiles, colourOf] = [loaded.value, usePalette(run)];
  const layers = useMemo(() => {
    const most = Math.max(1, ...(profiles ?? []).map((one) => one.trajectories));
    const data = profiles?.flatMap((one) => one.line.map((piece) => ({ ...one, piece }))) ?? [];
    return [
      () =>
        new PathLayer<(typeof data)[number]>({
          id: "centre-lines",
          data,
          getPath: (one) => one.piece,
          getColor: (one) => [...colourOf(one.cluster), chosen === null || chosen === one.cluster ? 255 : 50],
          getWidth: (one) => 2 + 5 * Math.sqrt(one.trajectories / most),
          widthUnits: "pixels",
          capRounded: true,
          jointRounded: true,
          pickable: true,
        }),
    ];
  }, [profiles, chosen, colourOf]);
  if (!shapes.value || !profiles) return <Awaiting for={[shapes, loaded]} class="profiles" />;

  const unit = shapes.value.geographic ? "m" : "units";
  const [timed, dated] = [profiles[0]?.duration != null, !!profiles[0]?.hours];
  const tags = profiles.slice(0, MOST_TAGS).map(({ cluster, line }): Tag => ({
    places: line.flat().reverse(),
    text: String(cluster),
    colour: colourOf(cluster),
  }));
  const rename = (cluster: number, name: string) =>
    act(() => post(path`/runs/${run.name}/names`, { cluster, name }));
  return (
    <div class="profiles">
      <TrajectoryMap
        shapes={shapes.value}
        paint={grey}
        layers={layers}
        tags={tags}
        onPoint={(_, one) => choose(one?.cluster ?? null)}
      >
        <span>Centre lines, numbered where they end</span>
      </TrajectoryMap>
      <section class="panel">
        <header>
          <h2>Profiles</h2>
          <a
            class="button"
            href={withQuery(path`/api/export/${run.name}`, { format: "geojson", layer: "clusters" })}
          >
            GeoJSON
          </a>
        </header>
        <Problem error={error} />
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Cluster</th>
                <th>Name</th>
                <th class="number">Trips</th>
                <th class="number">Objects</th>
                <th class="number">Length, {unit}</th>
                <th class="number" title="Of the corridor that holds 90% of the members' paths">
                  Width, {unit}
                </th>
                {timed && <th class="number">Duration</th>}
                {timed && <th class="number">{unit}/s</th>}
                {dated && <th>Starts, 0–24 UTC</th>}
                <th class="number" title="The cluster that takes the same way in the opposite direction">
                  Twin
                </th>
              </tr>
            </thead>
            <tbody>
              {profiles.slice(0, MOST_ROWS).map((one) => (
                <tr key={one.cluster} aria-selected={one.cluster === chosen}>
                  <td>
                    <button class="link" onClick={() => choose(one.cluster === chosen ? null : one.cluster)}>
                      <Swatch colour={colourOf(one.cluster)} /> {one.path}
                    </button>
                  </td>
                  <td>
                    <input
                      aria-label={`Name of cluster ${one.cluster}`}
                      placeholder="name it"
                      defaultValue={one.name ?? ""}
                      onChange={(event) => rename(one.cluster, event.currentTarget.value)}
                    />
                  </td>
                  <td class="number">{whole(one.trajectories)}</td>
                  <td class="number">{whole(one.objects)}</td>
                  <td class="number">{rounded(one.length)}</td>
                  <td class="number">{rounded(one.width)}</td>
                  {timed && <td class="number">{duration(one.duration!)}</td>}
                  {timed && <td class="number">{rounded(one.speed)}</td>}
                  {dated && (
                    <td>
                      <Hours {...one} />
                    </td>
                  )}
                  <td class="number">{one.twin}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {!profiles.length && <p class="quiet">There are no clusters: every trajectory is noise.</p>}
          {profiles.length > MOST_ROWS && <p class="quiet">The export has all {whole(profiles.length)}.</p>}
        </div>
      </section>
    </div>
  );
}
