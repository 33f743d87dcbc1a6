import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { Plain } from '../model/domain';
import type { InlineCase } from '../read/scenarios/inline';
import type { Boundaries, Group, Plan, PlainInputs, PlainRows } from '../model/plan';
import type { PlainRow } from '../model/schema';
import { compareText } from '../model/text';
import type { Fingerprint } from './fingerprint';
import { STRATEGIES, type PlanSettings } from './settings';

export const FORMAT = 'typeorm-scenarios plan';
export const VERSION = 2;

/** What a plan file holds. */
export interface StoredPlan {
  readonly plan: Plan;
  readonly settings: PlanSettings;
  readonly fingerprint: Fingerprint;
  /** By table: the cells that the file leaves out of each row that has them. So a new default adds one line. */
  readonly defaults?: Readonly<Record<string, PlainRow>>;
  /** Their files are relative to the project's root. */
  readonly inline?: readonly InlineCase[];
  /** What a merge has done to the file. The rest is then the part that could be saved. */
  readonly damage?: string;
}

function isRecord(data: unknown): boolean {
  return typeof data === 'object' && data !== null && !Array.isArray(data);
}

/** Rows may number a million, and the evaluator checks their values, so only their shape is checked here. */
const rows = z.custom<PlainRow[]>((data) => Array.isArray(data) && data.every(isRecord), 'Expected rows');

const placedCase = z.object({
  name: z.string(),
  inputs: z.custom<PlainInputs>(isRecord),
  written: z.string(),
  alone: z.number().optional(),
  met: z.int().optional(),
});

const unsolvedCase = z.object({
  name: z.string(),
  reason: z.enum(['infeasible', 'timeout', 'unsupported']),
  detail: z.string(),
  written: z.string(),
  meaning: z.string(),
});

const givenUp = z.object({
  name: z.string(),
  kind: z.enum(['count', 'edge', 'near miss']),
  of: z.string(),
  step: z.string(),
});

const inlineCase = z.object({
  title: z.string(),
  file: z.string(),
  computed: z.boolean().optional(),
  paths: z.array(z.custom<Plain>(isRecord)),
});

export const planDocument = z.object({
  settings: z.object({
    strategy: z.enum(STRATEGIES),
    seed: z.int(),
    locale: z.string(),
    boundary: z.boolean(),
    ownRows: z.boolean().optional(),
  }),
  dialect: z.enum(['sqlite', 'mysql', 'postgres']).nullable(),
  names: z.string(),
  schema: z.string(),
  generators: z.record(z.string(), z.string()),
  lowerBound: z.number(),
  apart: z.array(z.string()).optional(),
  perCaseRows: z.number().optional(),
  cutShort: z.boolean(),
  defaults: z.record(z.string(), z.custom<PlainRow>(isRecord)).optional(),
  groups: z.array(z.object({ id: z.int(), cases: z.array(placedCase), rows: z.record(z.string(), rows) })),
  unsolved: z.array(unsolvedCase),
  boundaries: z.object({ met: z.int().optional(), givenUp: z.array(givenUp) }).optional(),
  inline: z.array(inlineCase).optional(),
});

export type PlanDocument = z.infer<typeof planDocument>;

function sum(numbers: Iterable<number>): number {
  return [...numbers].reduce((total, each) => total + each, 0);
}

function withDefaults(planned: PlainRows, defaults: StoredPlan['defaults'] = {}): PlainRows {
  const filled = Object.entries(planned).map(([table, held]) => [
    table,
    Object.hasOwn(defaults, table) ? held.map((row) => ({ ...defaults[table], ...row })) : held,
  ]);
  return Object.fromEntries(filled) as PlainRows;
}

/** Totals are kept as each case's share where they can be, since two branches that change one line conflict. */
export function fromDocument(document: PlanDocument): StoredPlan {
  const { settings, dialect, names, schema, generators, groups, unsolved, apart, defaults, inline } =
    document;
  const { lowerBound, perCaseRows, cutShort, boundaries } = document;
  const placed = groups.flatMap((group) => group.cases);
  const shares = (key: 'alone' | 'met'): Map<string, number> =>
    new Map(placed.flatMap((each) => (each[key] === undefined ? [] : [[each.name, each[key]]])));
  const [rowsAlone, targetsMet] = [shares('alone'), shares('met')];
  const hasBasis = apart?.length === lowerBound && rowsAlone.size === placed.length;
  const cases = [...placed, ...unsolved];
  return {
    settings,
    ...(defaults && Object.keys(defaults).length > 0 && { defaults }),
    ...(inline && { inline }),
    fingerprint: {
      dialect: dialect ?? undefined,
      names,
      schema,
      generators: new Map(Object.entries(generators)),
      cases: new Map(cases.map(({ name, written }) => [name, written])),
      unsolved: new Map(unsolved.map(({ name, meaning }) => [name, meaning])),
    },
    plan: {
      lowerBound,
      perCaseRows: perCaseRows ?? sum(rowsAlone.values()),
      cutShort,
      ...(boundaries && {
        boundaries: { met: boundaries.met ?? sum(targetsMet.values()), givenUp: boundaries.givenUp },
      }),
      ...(targetsMet.size > 0 && { targetsMet }),
      ...(hasBasis && { basis: { conflictClique: apart, rows: rowsAlone } }),
      groups: groups.map((group) => ({
        id: group.id,
        rows: withDefaults(group.rows, defaults),
        cases: group.cases.map(({ name, inputs }) => ({ name, inputs })),
      })),
      unsolved: unsolved.map(({ name, reason, detail }) => ({ name, reason, detail })),
    },
  };
}

function block(brackets: '[]' | '{}', items: readonly string[], depth: number): string {
  if (items.length === 0) return brackets;
  const margin = `\n${'  '.repeat(depth)}`;
  return `${brackets[0]}${margin}  ${items.join(`,${margin}  `)}${margin}${brackets[1]}`;
}

function member(key: string, json: string): string {
  return `${JSON.stringify(key)}: ${json}`;
}

function sorted<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] {
  return [...items].sort((left, right) => compareText(keyOf(left), keyOf(right)));
}

function withoutDefaults(row: PlainRow, defaults: PlainRow | undefined): PlainRow {
  if (!defaults) return row;
  const isDefault = ([name, value]: [string, Plain]): boolean =>
    Object.hasOwn(defaults, name) && isDeepStrictEqual(value, defaults[name]);
  return Object.fromEntries(Object.entries(row).filter((cell) => !isDefault(cell)));
}

function groupText(group: Group, { plan, fingerprint, defaults = {} }: StoredPlan): string {
  const cases = sorted(group.cases, ({ name }) => name).map(({ name, inputs }) =>
    JSON.stringify({
      name,
      inputs,
      written: fingerprint.cases.get(name),
      alone: plan.basis?.rows.get(name),
      met: plan.targetsMet?.get(name),
    }),
  );
  const tables = sorted(Object.entries(group.rows), ([name]) => name).map(([name, held]) =>
    member(
      name,
      block(
        '[]',
        held.map((row) =>
          JSON.stringify(withoutDefaults(row, Object.hasOwn(defaults, name) ? defaults[name] : undefined)),
        ),
        4,
      ),
    ),
  );
  const members = [
    member('id', String(group.id)),
    member('cases', block('[]', cases, 3)),
    member('rows', block('{}', tables, 3)),
  ];
  return block('{}', members, 2);
}

function boundariesText(boundaries: Boundaries, { targetsMet }: Plan): string {
  const lines = boundaries.givenUp.map((each) => JSON.stringify(each));
  const total =
    sum(targetsMet?.values() ?? []) === boundaries.met ? [] : [member('met', String(boundaries.met))];
  return block('{}', [...total, member('givenUp', block('[]', lines, 2))], 1);
}

/** JSON with one row or case a line, in an order that depends on nothing but the plan. */
export function toText(stored: StoredPlan): string {
  const { plan, settings, fingerprint } = stored;
  const { strategy, seed, locale, boundary, ownRows } = settings;
  const defaults = sorted(Object.entries(stored.defaults ?? {}), ([table]) => table).map(([table, cells]) =>
    member(table, JSON.stringify(cells)),
  );
  const inline = sorted(stored.inline ?? [], ({ title }) => title);
  const header = {
    format: FORMAT,
    version: VERSION,
    settings: { strategy, seed, locale, boundary, ownRows },
    dialect: fingerprint.dialect ?? null,
    names: fingerprint.names,
    schema: fingerprint.schema,
    generators: Object.fromEntries(sorted(fingerprint.generators, ([column]) => column)),
    lowerBound: plan.lowerBound,
    ...(plan.basis && { apart: plan.basis.conflictClique }),
    ...(sum(plan.basis?.rows.values() ?? []) !== plan.perCaseRows && { perCaseRows: plan.perCaseRows }),
    cutShort: plan.cutShort,
  };
  const groups = plan.groups.toSorted((left, right) => left.id - right.id);
  const unsolved = sorted(plan.unsolved, ({ name }) => name).map(({ name, reason, detail }) => {
    const digests = { written: fingerprint.cases.get(name), meaning: fingerprint.unsolved.get(name) };
    return JSON.stringify({ name, reason, detail, ...digests });
  });
  const members = [
    ...Object.entries(header).map(([key, value]) => member(key, JSON.stringify(value))),
    member('defaults', block('{}', defaults, 1)),
    member(
      'groups',
      block(
        '[]',
        groups.map((group) => groupText(group, stored)),
        1,
      ),
    ),
    member('unsolved', block('[]', unsolved, 1)),
    ...(plan.boundaries ? [member('boundaries', boundariesText(plan.boundaries, plan))] : []),
    ...(inline.length > 0
      ? [
          member(
            'inline',
            block(
              '[]',
              inline.map((each) => JSON.stringify(each)),
              1,
            ),
          ),
        ]
      : []),
  ];
  return `${block('{}', members, 0)}\n`;
}
