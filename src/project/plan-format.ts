import { z } from 'zod';
import type { Boundaries, Group, Plan, PlainInputs } from '../model/plan';
import type { PlainRow } from '../model/schema';
import { compareText } from '../model/text';
import type { Fingerprint } from './fingerprint';
import { STRATEGIES, type PlanSettings } from './settings';

export const FORMAT = 'typeorm-scenarios plan';
export const VERSION = 1;

/** What a plan file holds. */
export interface StoredPlan {
  readonly plan: Plan;
  readonly settings: PlanSettings;
  readonly fingerprint: Fingerprint;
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

export const planDocument = z.object({
  settings: z.object({
    strategy: z.enum(STRATEGIES),
    seed: z.int(),
    locale: z.string(),
    boundary: z.boolean(),
  }),
  dialect: z.enum(['sqlite', 'mysql', 'postgres']).nullable(),
  names: z.string(),
  schema: z.string(),
  generators: z.record(z.string(), z.string()),
  lowerBound: z.number(),
  apart: z.array(z.string()).optional(),
  perCaseRows: z.number(),
  cutShort: z.boolean(),
  groups: z.array(z.object({ id: z.int(), cases: z.array(placedCase), rows: z.record(z.string(), rows) })),
  unsolved: z.array(unsolvedCase),
  boundaries: z.object({ met: z.int(), givenUp: z.array(givenUp) }).optional(),
});

export function fromDocument(document: z.infer<typeof planDocument>): StoredPlan {
  const { settings, dialect, names, schema, generators, groups, unsolved, apart, ...figures } = document;
  const placed = groups.flatMap((group) => group.cases);
  const ownRows = new Map(placed.flatMap(({ name, alone }) => (alone === undefined ? [] : [[name, alone]])));
  const hasBasis = apart?.length === figures.lowerBound && ownRows.size === placed.length;
  const cases = [...placed, ...unsolved];
  return {
    settings,
    fingerprint: {
      dialect: dialect ?? undefined,
      names,
      schema,
      generators: new Map(Object.entries(generators)),
      cases: new Map(cases.map(({ name, written }) => [name, written])),
      unsolved: new Map(unsolved.map(({ name, meaning }) => [name, meaning])),
    },
    plan: {
      ...figures,
      ...(hasBasis && { basis: { conflictClique: apart, rows: ownRows } }),
      groups: groups.map((group) => ({
        ...group,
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

function groupText(group: Group, { plan, fingerprint }: StoredPlan): string {
  const cases = sorted(group.cases, ({ name }) => name).map(({ name, inputs }) =>
    JSON.stringify({ name, inputs, written: fingerprint.cases.get(name), alone: plan.basis?.rows.get(name) }),
  );
  const tables = sorted(Object.entries(group.rows), ([name]) => name).map(([name, held]) =>
    member(
      name,
      block(
        '[]',
        held.map((row) => JSON.stringify(row)),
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

function boundariesText(boundaries: Boundaries): string {
  const lines = boundaries.givenUp.map((each) => JSON.stringify(each));
  return block('{}', [member('met', String(boundaries.met)), member('givenUp', block('[]', lines, 2))], 1);
}

/** JSON with one row or case a line, in an order that depends on nothing but the plan. */
export function toText(stored: StoredPlan): string {
  const { plan, settings, fingerprint } = stored;
  const { strategy, seed, locale, boundary } = settings;
  const header = {
    format: FORMAT,
    version: VERSION,
    settings: { strategy, seed, locale, boundary },
    dialect: fingerprint.dialect ?? null,
    names: fingerprint.names,
    schema: fingerprint.schema,
    generators: Object.fromEntries(sorted(fingerprint.generators, ([column]) => column)),
    lowerBound: plan.lowerBound,
    ...(plan.basis && { apart: plan.basis.conflictClique }),
    perCaseRows: plan.perCaseRows,
    cutShort: plan.cutShort,
  };
  const groups = plan.groups.toSorted((left, right) => left.id - right.id);
  const unsolved = sorted(plan.unsolved, ({ name }) => name).map(({ name, reason, detail }) => {
    const digests = { written: fingerprint.cases.get(name), meaning: fingerprint.unsolved.get(name) };
    return JSON.stringify({ name, reason, detail, ...digests });
  });
  const members = [
    ...Object.entries(header).map(([key, value]) => member(key, JSON.stringify(value))),
    member(
      'groups',
      block(
        '[]',
        groups.map((group) => groupText(group, stored)),
        1,
      ),
    ),
    member('unsolved', block('[]', unsolved, 1)),
    ...(plan.boundaries ? [member('boundaries', boundariesText(plan.boundaries))] : []),
  ];
  return `${block('{}', members, 0)}\n`;
}
