/** How two runs differ: their parameters, their contingency table and the trajectories that moved. */
import { path, type Schemas, withQuery } from "../../api/requests";
import { css, shade } from "../../colours";
import { clusterName, percent, score, setting, whole } from "../../format";
import { Figures } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Message } from "../../parts/states";
import { MOST_ROWS, Table } from "../../parts/Table";

type Found = Schemas["Comparison"];
const MOST_CLUSTERS = 40;

function Contingency({ found }: { found: Found }) {
  const cells = new Map(found.contingency.map((cell) => [`${cell.first},${cell.second}`, cell]));
  const allRows = [...new Set(found.contingency.map(({ first }) => first))];
  // Matched clusters come first and in the same order, so that agreement lies on the diagonal.
  const byMatch = found.contingency.toSorted((a, b) => Number(b.matched) - Number(a.matched));
  const [rows, allColumns] = (["first", "second"] as const).map((side) => [
    ...new Set(byMatch.map((cell) => cell[side])),
  ]);
  const columns = allColumns.slice(0, MOST_CLUSTERS);
  const most = byMatch.reduce((sofar, cell) => Math.max(sofar, cell.trajectories), 0);
  return (
    <Panel title="Contingency table">
      <p class="quiet">
        Rows are clusters of {found.first} and columns those of {found.second}. Orange cells moved.
        {Math.max(allRows.length, allColumns.length) > MOST_CLUSTERS &&
          ` Only ${MOST_CLUSTERS} of each are shown.`}
      </p>
      <div class="scrolls">
        <table class="contingency">
          <tr>
            <td />
            {columns.map((column) => (
              <th scope="col">{clusterName(column)}</th>
            ))}
          </tr>
          {rows.slice(0, MOST_CLUSTERS).map((row) => (
            <tr>
              <th scope="row">{clusterName(row)}</th>
              {columns.map((column) => {
                const cell = cells.get(`${row},${column}`);
                const background =
                  cell && (cell.matched ? css(shade(0.15 + (0.3 * cell.trajectories) / most)) : "#fbd9a5");
                return <td style={{ background }}>{cell?.trajectories}</td>;
              })}
            </tr>
          ))}
        </table>
      </div>
    </Panel>
  );
}

export function Differences({ found }: { found: Found }) {
  const { first, second, moved } = found;
  return (
    <div class="differences">
      <Panel title="Agreement">
        <Figures
          of={{
            "In matched clusters": percent(found.agreement),
            ARI: score(found.ari),
            NMI: score(found.nmi),
          }}
        />
        <Table
          label="Parameters that differ"
          rows={Object.entries(found.parameters)}
          empty="No parameter differs."
          columns={[
            { title: "Parameter", cell: ([name]) => name },
            { title: first, cell: ([, pair]) => setting(pair[0]) || "–" },
            { title: second, cell: ([, pair]) => setting(pair[1]) || "–" },
          ]}
        />
      </Panel>
      <Contingency found={found} />
      <Panel title={`${whole(moved.length)} of ${whole(found.trajectories)} trajectories moved`}>
        <p class="quiet">
          Each run numbers its clusters by size, so a number may stay while the cluster changes.
        </p>
        <Table
          label="Trajectories that moved"
          rows={moved}
          empty="The clusters are the same."
          limit={[MOST_ROWS, <Message text="`wayfold compare --json` lists all." />]}
          columns={[
            {
              title: "Trajectory",
              class: "spare",
              cell: ({ trajectory }) => (
                <a href={withQuery(path`/runs/${second}`, { trajectory })}>{trajectory}</a>
              ),
            },
            { title: first, number: (one) => clusterName(one.first) },
            { title: second, number: (one) => clusterName(one.second) },
          ]}
        />
      </Panel>
    </div>
  );
}
