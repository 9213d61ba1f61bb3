/** Every list of things. Its rows can be chosen, and its headings can order it. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Loaded } from "../api/hooks";
import type { Colour } from "../colours";
import { whole } from "../format";
import { Key } from "./facts";
import { Awaiting, Empty } from "./states";

type Cell<Row> = (row: Row, place: number) => ComponentChildren;
type RowKey = string | number;

/** It has a `cell` or, aligned to the right, a `number`. */
export interface Column<Row> {
  title?: ComponentChildren;
  meaning?: string;
  cell?: Cell<Row>;
  number?: Cell<Row>;
  /** Such as `quiet`, `wraps`, `clips`, or `spare` for the one column that takes the spare width. */
  class?: string;
  /** What the table's `order` calls it. */
  name?: string;
}

interface Props<Row, Chosen> {
  /** While there are none yet, `from` says whether they are coming. */
  rows: Row[] | undefined;
  from?: Loaded<unknown>;
  columns: (Column<Row> | false)[];
  label?: string;
  class?: string;
  /** What stands in for a table with no rows. */
  empty?: ComponentChildren;
  /** How many rows to draw, and where the others are to be had. */
  limit?: [most: number, rest: ComponentChildren];
  keyOf?: (row: Row, place: number) => Chosen;
  chosen?: Chosen | null;
  /** A click on a row chooses it, and another lets it go. A `Choice` in the row serves the keyboard. */
  onChoose?: (key: Chosen | null) => void;
  /** A column's name, with a minus for descending. */
  order?: string;
  onOrder?: (name: string) => void;
}

/** The rows that a table draws of a result that can be had whole elsewhere. */
export const MOST_ROWS = 300;

export const Choice = (props: {
  colour?: Colour;
  label?: string;
  title?: string;
  children: ComponentChildren;
}) => (
  <button class="link" aria-label={props.label} title={props.title}>
    {props.colour ? <Key colour={props.colour}>{props.children}</Key> : props.children}
  </button>
);

export function Table<Row, Chosen extends RowKey>(props: Props<Row, Chosen>) {
  const { rows, keyOf, chosen, onChoose, order, onOrder } = props;
  const columns = props.columns.filter((column) => !!column);
  const [most, rest] = props.limit ?? [Infinity];
  const table = useRef<HTMLTableElement>(null);
  useEffect(() => {
    table.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  if (!rows) return <Awaiting for={[props.from!]} />;
  if (!rows.length && props.empty) return <Empty class="fills">{props.empty}</Empty>;

  const classOf = (column: Column<Row>) => `${column.number ? "number" : ""} ${column.class ?? ""}`;
  const heading = (column: Column<Row>) => {
    const { name, title, meaning } = column;
    const sort = !name
      ? undefined
      : order === name
        ? "ascending"
        : order === `-${name}`
          ? "descending"
          : undefined;
    return (
      <th class={classOf(column)} title={meaning} aria-sort={sort}>
        {name && onOrder ? (
          <button class="link" onClick={() => onOrder(name)}>
            {title}
          </button>
        ) : (
          title
        )}
      </th>
    );
  };
  const line = (row: Row, place: number) => {
    const key = keyOf?.(row, place);
    const click = ({ target }: MouseEvent) =>
      (target as Element).closest("input, label") || onChoose!(key === chosen ? null : key!);
    if (place >= most && (!onChoose || key !== chosen)) return null;
    return (
      <tr key={key} aria-selected={onChoose && key === chosen} onClick={onChoose && click}>
        {columns.map((column) => {
          const content = (column.cell ?? column.number!)(row, place);
          const mayBeCut = typeof content === "string" && /clips|spare/.test(column.class ?? "");
          return (
            <td class={classOf(column)} data-column={column.name} title={mayBeCut ? content : undefined}>
              {content}
            </td>
          );
        })}
      </tr>
    );
  };
  return (
    <div class="scrolls">
      <table class={props.class} aria-label={props.label} ref={table}>
        {columns.some((column) => column.title) && (
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
        )}
        <tbody>{rows.map(line)}</tbody>
      </table>
      {rows.length > most && (
        <p class="quiet">
          These are the first {whole(most)} of {whole(rows.length)}. {rest}
        </p>
      )}
    </div>
  );
}
