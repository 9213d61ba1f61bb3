/** One monitor: its counts, its objects on the map, the groups now together and those that have ended. */
import { useMemo, useRef } from "preact/hooks";
import { useParameter } from "../../address";
import { type Loaded, useAction, useApi } from "../../api/hooks";
import { getPacked, path, post, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, SLATE } from "../../colours";
import { duration, settings, whole } from "../../format";
import type { Shapes } from "../../map/shapes";
import { type Tag, TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting, Problem } from "../../parts/states";
import { instant } from "./clock";
import { Members, ObjectSearch } from "./Members";
import { asShapes, type Positions, positionsOf } from "./positions";

export type Monitor = Schemas["MonitorRecord"];
type Seen = Schemas["SeenGroup"];
type Listed = Loaded<Schemas["SeenGroups"]>;

const slate = () => SLATE;
/** A group keeps its colour from batch to batch, and after it has ended. */
const colourOf = ({ members }: Seen) =>
  clusterColour([...members.join()].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 9973, 0));

export const MonitorState = ({ state }: Monitor) => (
  <span class={state === "running" ? "state done" : "state"}>{state}</span>
);

interface GroupsProps {
  title: string;
  listed: Listed;
  absolute: boolean;
  searches: boolean;
}

function Groups({ title, listed, absolute, searches }: GroupsProps) {
  const { groups = [], total = 0 } = listed.value ?? {};
  return (
    <section class="panel groups" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {total > groups.length && <span class="quiet">{`${whole(groups.length)} of ${whole(total)}`}</span>}
        {searches && <ObjectSearch />}
      </header>
      {!listed.value ? (
        <Awaiting for={[listed]} />
      ) : !total ? (
        <p class="quiet">None.</p>
      ) : (
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Size</th>
                <th>From{absolute && ", UTC"}</th>
                <th class="number">Duration</th>
                <th>Members</th>
              </tr>
            </thead>
            <tbody>
              {groups.map((one) => (
                <tr>
                  <td>
                    <Swatch colour={colourOf(one)} /> {whole(one.members.length)}
                  </td>
                  <td>{instant(one.start_t, absolute)}</td>
                  <td class="number">{duration(one.seconds)}</td>
                  <Members members={one.members} />
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </section>
  );
}

function LiveMap({ monitor, groups }: { monitor: Monitor; groups: Seen[] }) {
  const running = monitor.state === "running";
  const url = withQuery(path`/monitors/${monitor.name}/map`, { at: monitor.sealed_t });
  const positions = useApi<Positions>(running ? url : null, { read: getPacked });
  const shapes = useMemo(() => {
    const found = running ? positions.value : positionsOf(groups.map(({ x, y }) => [x, y]));
    return found?.fixes.length ? asShapes(found, monitor.geographic!) : undefined;
  }, [running ? positions.value : groups]);
  const frame = useRef<Shapes | undefined>(undefined); // The camera must not follow every batch.
  if (shapes && shapes.total > 2 * (frame.current?.total ?? 0)) frame.current = shapes;
  if (running && !positions.value) return <Awaiting for={[positions]} class="map" />;
  if (!shapes) {
    const waiting = "No object has a position yet. An object needs fixes that are at most max_gap apart.";
    return <p class="map awaiting">{running ? waiting : "No groups to show."}</p>;
  }
  const tags = groups.map((one): Tag => ({
    places: [[one.x, one.y]],
    text: String(one.members.length),
    colour: colourOf(one),
  }));
  return (
    <TrajectoryMap shapes={shapes} frame={frame.current} paint={slate} tags={tags}>
      <span>
        {running ? "All objects, and each group with its size" : "Where each group ended, with its size"}
      </span>
    </TrajectoryMap>
  );
}

export function Watch({ name }: { name: string }) {
  const base = path`/monitors/${name}`;
  const loaded = useApi<Monitor>(base, { pollWhile: (one) => one.state === "running" });
  const [object] = useParameter("object");
  const { act, busy, error } = useAction();
  const monitor = loaded.value;
  // `at` only makes the address change, so that the lists are read again.
  const [now, past] = [
    useApi<Schemas["SeenGroups"]>(withQuery(`${base}/groups`, { object, at: monitor?.sealed_t })),
    useApi<Schemas["SeenGroups"]>(withQuery(`${base}/groups`, { object, ended: true, at: monitor?.ended })),
  ];
  if (!monitor) return <Awaiting for={[loaded]} />;
  const [running, absolute] = [monitor.state === "running", monitor.times === "absolute"];
  const counts = {
    Fixes: whole(monitor.fixes),
    Late: whole(monitor.late),
    ...(running && { Objects: whole(monitor.objects), Together: whole(monitor.together) }),
    Ended: whole(monitor.ended),
    [absolute ? "Searched up to, UTC" : "Searched up to"]:
      monitor.sealed_t === null ? "–" : instant(monitor.sealed_t, absolute),
  };
  const stop = () =>
    confirm(`Stop ${name}? Its groups are kept, but it cannot be started again.`) &&
    act(() => post(`${base}/stop`));
  return (
    <>
      <header class="run-heading">
        <div>
          <h1>
            {name} <MonitorState {...monitor} />
          </h1>
          <p class="quiet">{settings(monitor.parameters)}</p>
        </div>
        <dl class="scores">
          {Object.entries(counts).map(([title, count]) => (
            <div data-count={title}>
              <dt>{title}</dt>
              <dd>{count}</dd>
            </div>
          ))}
        </dl>
        <div class="actions">
          {running && (
            <button disabled={busy} onClick={stop}>
              Stop
            </button>
          )}
        </div>
      </header>
      <Problem error={error} />
      {running && !monitor.batches ? (
        <section class="panel">
          <h2>Waiting for fixes</h2>
          <p>Send CSV or JSON with an object, a time and a position in each row, in one of these ways:</p>
          <code>tail -n +1 -f fixes.csv | wayfold monitor feed {name}</code>
          <code>wayfold.connect().feed("{name}", frame)</code>
          <code>
            curl -H "Authorization: Bearer TOKEN" --data-binary @fixes.csv {location.origin}/api{base}/fixes
          </code>
        </section>
      ) : (
        <div class={running ? "watch" : "watch stopped"}>
          {running && <Groups title="Together now" listed={now} absolute={absolute} searches />}
          <Groups title="Ended, the latest first" listed={past} absolute={absolute} searches={!running} />
          <LiveMap monitor={monitor} groups={(running ? now : past).value?.groups ?? []} />
        </div>
      )}
    </>
  );
}
