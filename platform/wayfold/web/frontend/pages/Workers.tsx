/** The workers' processes, and the runs and jobs that they have yet to finish. */
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { useAction, useApi } from "../api/hooks";
import { path, post, type Schemas } from "../api/requests";
import { duration, moment, whole } from "../format";
import { RunLink } from "../parts/runs";
import { Awaiting, Problem, State } from "../parts/states";

type Workload = Schemas["Workload"];
type Turn = Schemas["Turn"];
const REFRESH_MILLISECONDS = 1000;
const TAKES = { main: "any work", quick: "previews and cuts" };
const NO_WORKER =
  "No worker is running. Start one with `wayfold worker`, or with `wayfold up` for the private services.";

const since = (iso: string) => duration(Math.max(Math.round((Date.now() - Date.parse(iso)) / 1000), 0));
const total = (groups: Workload["backlog"], state: string) =>
  groups.reduce((sum, group) => sum + (group.state === state ? group.count : 0), 0);

export function Workers() {
  const now = useApi<Workload>("/workers");
  useEffect(() => {
    const timer = setTimeout(now.reload, REFRESH_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [now.value]);
  if (!now.value) return <Awaiting for={[now]} />;
  const { processes, backlog, parts } = now.value;
  const waits = backlog.filter((group) => group.state === "queued").map((group) => group.seconds);
  const figures = {
    Machines: whole(new Set(processes.map((process) => process.host)).size),
    "Busy processes": `${processes.filter((process) => process.doing).length} of ${processes.length}`,
    Running: whole(total(backlog, "running")),
    Waiting: whole(total(backlog, "queued")),
    "Longest wait": waits.length ? duration(Math.round(Math.max(...waits))) : "–",
    "Parts to take": whole(parts),
  };
  return (
    <>
      <header class="page-heading">
        <h1>Workers</h1>
        <dl class="scores actions" style={{ gap: "2px 24px" }}>
          {Object.entries(figures).map(([title, figure]) => (
            <div>
              <dt>{title}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
        </dl>
      </header>
      <Processes {...now.value} />
      <Queue {...now.value} reload={now.reload} />
    </>
  );
}

function Table({ titles, children }: { titles: string[]; children: ComponentChildren }) {
  return (
    <table>
      <thead>
        <tr>
          {titles.map((title) => (
            <th>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

const Name = ({ turn }: { turn: Turn }) => (turn.is_run ? <RunLink name={turn.name} /> : <>{turn.name}</>);

function Processes({ processes, queue }: Workload) {
  const versions = new Set(processes.map((process) => process.code_version));
  return (
    <section class="panel" aria-label="Processes">
      <h2>Processes</h2>
      {versions.size > 1 && (
        <Problem error="These run different versions of Wayfold, so equal trials may differ. Restart the older ones." />
      )}
      {processes.length ? (
        <Table titles={["Machine", "Process", "Takes", "Threads", "Memory", "Version", "Ready for", "Doing"]}>
          {processes.map((process) => {
            const turn = queue.find(({ name }) => name === process.doing);
            return (
              <tr key={`${process.host} ${process.pid}`}>
                <td>{process.host}</td>
                <td>{process.pid}</td>
                <td>{TAKES[process.lane]}</td>
                <td>{process.threads}</td>
                <td>{process.megabytes === null ? "–" : `${whole(process.megabytes)} MB`}</td>
                <td class="quiet">{process.code_version}</td>
                <td title={moment(process.ready_at)}>{since(process.ready_at)}</td>
                <td style={{ width: "22%" }}>
                  {turn ? <Name turn={turn} /> : (process.doing ?? <span class="quiet">idle</span>)}
                </td>
              </tr>
            );
          })}
        </Table>
      ) : (
        <Problem error={NO_WORKER} />
      )}
    </section>
  );
}

function Queue({ queue, backlog, reload }: Workload & { reload: () => void }) {
  const { act, busy, error } = useAction();
  const cancel = ({ is_run, name, id }: Turn) =>
    act(() => post(is_run ? path`/runs/${name}/cancel` : path`/jobs/${id}/cancel`).then(reload));
  const people = [...new Set(backlog.map((group) => group.actor))].map((actor) => {
    const own = backlog.filter((group) => group.actor === actor);
    return `${actor}: ${whole(total(own, "running"))} running, ${whole(total(own, "queued"))} waiting`;
  });
  const unlisted = total(backlog, "running") + total(backlog, "queued") - queue.length;
  return (
    <section class="panel" aria-label="Queue">
      <header>
        <h2>Queue</h2>
        <span class="quiet">{people.join(" · ")}</span>
      </header>
      <Problem error={error} />
      {queue.length ? (
        <Table titles={["Name", "Asked by", "Lane", "Asked", "Running for", "State", ""]}>
          {queue.map((turn) => (
            <tr key={turn.name}>
              <td>
                <Name turn={turn} />
              </td>
              <td>{turn.actor}</td>
              <td>{turn.lane}</td>
              <td title={moment(turn.created_at)}>{since(turn.created_at)} ago</td>
              <td>{turn.state === "running" && since(turn.started_at!)}</td>
              <td style={{ width: "30%" }}>
                <State work={turn} /> {turn.attempt > 1 && <span class="quiet">attempt {turn.attempt}</span>}
              </td>
              <td class="number">
                <button
                  class="link"
                  disabled={busy}
                  aria-label={`Cancel ${turn.name}`}
                  onClick={() => cancel(turn)}
                >
                  Cancel
                </button>
              </td>
            </tr>
          ))}
        </Table>
      ) : (
        <p class="quiet">Nothing is running or waiting.</p>
      )}
      {unlisted > 0 && <p class="quiet">And {whole(unlisted)} more.</p>}
      {total(backlog, "queued") > 1 && (
        <p class="quiet">
          Previews and cuts go first. Then people take turns, so the order changes as work starts.
        </p>
      )}
    </section>
  );
}
