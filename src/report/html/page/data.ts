/** What the page is given, as JSON. */
export interface Report {
  readonly states: readonly StateView[];
  readonly cases: readonly CaseView[];
  readonly lowerBound: number;
  readonly perCaseRows: number;
  readonly cutShort: boolean;
}

export interface StateView {
  readonly id: number;
  /** Without those of kept tables. */
  readonly rows: number;
  readonly tables: readonly TableView[];
}

/** A value's text, null for NULL, or 0 where the database computes the value. */
export type Cell = string | null | 0;

export interface TableView {
  readonly name: string;
  readonly kept: boolean;
  readonly columns: readonly {
    readonly name: string;
    readonly primary: boolean;
    readonly numeric: boolean;
  }[];
  /** More than the length of `rows` if the table is too large to show whole. */
  readonly count: number;
  readonly rows: readonly (readonly Cell[])[];
}

/** Rows of a table, by position: from `first` to `last`, inclusive. */
export type Run = readonly [first: number, last: number];

export interface Hits {
  /** The count that the search asks for, such as `>= 3`. A guard has none. */
  readonly wanted?: string;
  readonly count: number;
  /** There were too many to go through, so `count` and `rows` are only the first. */
  readonly more: boolean;
  /** For each table that the search reads. */
  readonly rows: readonly { readonly table: string; readonly runs: readonly Run[] }[];
}

export interface StepView {
  readonly kind: 'guard' | 'search';
  readonly text: string;
  readonly place: string;
  /** For a search: how many rows it must find, in words. */
  readonly wanted?: string;
  readonly hits?: Hits;
}

export interface CaseView {
  readonly name: string;
  readonly place: string;
  readonly path?: { readonly flow: string; readonly branches: readonly string[] };
  /** What a flow returns on this path. */
  readonly outcome?: string;
  readonly steps: readonly StepView[];
  readonly inputs: readonly { readonly name: string; readonly value: string | null }[];
  /** The id of its state, if it has one. */
  readonly state?: number;
  readonly unsolved?: {
    readonly reason: 'dead path' | 'infeasible' | 'timeout' | 'unsupported';
    readonly detail: string;
    /** The conditions and rules that cannot all hold, as `explain` gives them. */
    readonly conflict?: string;
  };
}

export const DATA_ID = 'report-data';
