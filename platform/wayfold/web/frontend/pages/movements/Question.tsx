/** What is asked, apart from when: two places, or a cell. It lives in the address. */
import { setParameter, useNumber, useParameter } from "../../address";
import { Select } from "../../parts/controls";
import { Panel } from "../../parts/layout";

export type End = "from" | "to";
export const ENDS: Record<End, string> = { from: "Origin", to: "Destination" };
const RELATIONS = { through: "Pass through", from: "Start here", to: "End here" };
const COUNTS = [1, 3, 5, 10, 20];

export function useQuestion() {
  return {
    from: useParameter("from")[0],
    to: useParameter("to")[0],
    k: useNumber("k")[0] ?? 5,
    ends: useParameter("ends")[0],
    cell: useParameter("cell")[0],
    relation: useParameter("relation")[0] ?? "through",
  };
}

export type Question = ReturnType<typeof useQuestion>;

interface Props {
  question: Question;
  drawing: End | null;
  onDraw: (end: End) => void;
}

export function Asking({ question, drawing, onDraw }: Props) {
  const { from, to, k, cell } = question;
  const change = (values: Record<string, string | null>) =>
    Object.entries({ ...values, cell: null }).forEach(([name, value]) => setParameter(name, value));
  return (
    <>
      <Panel
        title="From here to there"
        label="Places"
        tools={
          <button disabled={!from && !to} onClick={() => change({ from: to, to: from })}>
            Swap
          </button>
        }
      >
        {(["from", "to"] as const).map((end) => (
          <div class="place">
            <button
              aria-pressed={drawing === end}
              onClick={() => {
                change({});
                onDraw(end);
              }}
            >
              Draw {ENDS[end].toLowerCase()}
            </button>
            <input
              key={question[end]}
              aria-label={ENDS[end]}
              placeholder="or W,S,E,N"
              defaultValue={question[end] ?? ""}
              onChange={({ currentTarget }) => change({ [end]: currentTarget.value })}
            />
          </div>
        ))}
        <label title="Count the trips that reach the destination and go on">
          <input
            type="checkbox"
            checked={question.ends === "pass"}
            onChange={({ currentTarget }) => change({ ends: currentTarget.checked ? "pass" : null })}
          />
          Trips need not end there
        </label>
        <Select
          label="Show up to"
          labelled
          value={k}
          options={[...new Set([...COUNTS, k])]}
          onChange={(count) => setParameter("k", count)}
        />
      </Panel>
      <Panel
        title="Patterns at a cell"
        label="Patterns"
        tools={cell && <button onClick={() => change({})}>Clear</button>}
      >
        {cell ? (
          <div class="chips">
            {Object.entries(RELATIONS).map(([name, title]) => (
              <button
                aria-pressed={question.relation === name}
                onClick={() => setParameter("relation", name)}
              >
                {title}
              </button>
            ))}
          </div>
        ) : (
          <p class="quiet">
            Click the map for the frequent routes that start at a cell, end at it or pass through it.
          </p>
        )}
      </Panel>
    </>
  );
}
