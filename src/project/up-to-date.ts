import { casesByName, type Case, type Model } from '../model/case';
import { plannedGroupFault } from '../model/planned-group';
import type { Plan } from '../model/plan';
import {
  fingerprintOf,
  firstReleaseDigests,
  isWrittenAsStored,
  meansAsStored,
  schemaFingerprint,
  type Fingerprint,
} from './fingerprint';
import type { StoredPlan } from './plan-format';
import type { PlanSettings } from './settings';
import { defaultOf } from '../model/defaults';
import { toPlain } from '../model/plain';
import type { SolveOptions } from '../solve/solve';

export interface StalenessOptions {
  readonly settings: PlanSettings;
  /** The model holds only some of the project's cases, so the plan's other cases are no fault. */
  readonly someCases?: boolean;
  /** A test runner compiled the generators, so their source cannot be compared with the plan's. */
  readonly foreignCompiler?: boolean;
}

/** The part of a plan that concerns the model's cases. Groups keep their ids and all their rows. */
export function planFor(plan: Plan, model: Model): Plan {
  const known = ({ name }: { name: string }): boolean => casesByName(model).has(name);
  const groups = plan.groups.map((group) => ({ ...group, cases: group.cases.filter(known) }));
  return {
    ...plan,
    groups: groups.filter((group) => group.cases.length > 0),
    unsolved: plan.unsolved.filter(known),
  };
}

/** The literal defaults of the columns that every planned row of their table has a value for. */
function defaultsIn({ groups }: Plan, { schema }: Model): StoredPlan['defaults'] {
  const tables = [...schema.values()].flatMap(({ name, columns }) => {
    const rows = groups.flatMap((group) => (Object.hasOwn(group.rows, name) && group.rows[name]) || []);
    const cells = [...columns.values()].flatMap((column) => {
      const value =
        rows.length > 0 && rows.every((row) => Object.hasOwn(row, column.name))
          ? defaultOf(column)
          : undefined;
      return value === undefined ? [] : [[column.name, toPlain(value, column.domain)]];
    });
    return cells.length > 0 ? [[name, Object.fromEntries(cells)]] : [];
  });
  return Object.fromEntries(tables) as StoredPlan['defaults'];
}

/** A plan as it is stored: with what it was solved for, and without places, which move with every edit. */
export function toStore(plan: Plan, model: Model, settings: PlanSettings, old?: StoredPlan): StoredPlan {
  const unsolved = plan.unsolved.map((each) => ({
    ...each,
    detail: casesByName(model).get(each.name)?.unsupported?.cause ?? each.detail,
  }));
  const fingerprint = fingerprintOf(model, plan, old?.fingerprint);
  return {
    plan: { ...plan, unsolved },
    settings,
    fingerprint,
    defaults: defaultsIn(plan, model),
    inline: old?.inline,
  };
}

/** The cases that the plan holds and the model lacks. */
export function absentCases({ fingerprint }: StoredPlan, model: Model): string[] {
  return [...fingerprint.cases.keys()].filter((name) => !casesByName(model).has(name));
}

function changedSettings(stored: PlanSettings, wanted: PlanSettings): string[] {
  return (Object.keys(wanted) as (keyof PlanSettings)[])
    .filter((key) => stored[key] !== undefined && stored[key] !== wanted[key])
    .map((key) => `it was solved with ${key} ${stored[key]}, not ${wanted[key]}`);
}

function changedGenerators(stored: Fingerprint, model: Model, bySource: boolean): string[] {
  const [before, now] = [stored.generators, schemaFingerprint(model).generators];
  return [...new Set([...before.keys(), ...now.keys()])].filter((column) =>
    bySource ? before.get(column) !== now.get(column) : before.has(column) !== now.has(column),
  );
}

function changedSchema(stored: Fingerprint, model: Model): string[] {
  const part = stored.dialect === model.dialect?.name ? 'schema' : 'names';
  const same = [schemaFingerprint, firstReleaseDigests].some(
    (digestsOf) => digestsOf(model)[part] === stored[part],
  );
  return same ? [] : ['the schema has changed'];
}

/** The cases of the model that the plan lacks, or holds in another form. */
export function changedCases({ fingerprint: stored, plan }: StoredPlan, model: Model): string[] {
  const reasons = new Map(plan.unsolved.map(({ name, reason }) => [name, reason]));
  const isSame = (each: Case): boolean => {
    const hasMeaning = stored.dialect === model.dialect?.name && stored.unsolved.has(each.name);
    return (
      isWrittenAsStored(each, stored) &&
      (!hasMeaning || meansAsStored(each, stored, model, reasons.get(each.name)))
    );
  };
  return model.cases.filter((each) => !isSame(each)).map(({ name }) => name);
}

function changeOf(name: string, { fingerprint }: StoredPlan, model: Model): string {
  const each = casesByName(model).get(name);
  if (!each || !fingerprint.cases.has(name)) return 'is new';
  return isWrittenAsStored(each, fingerprint) && meansAsStored(each, fingerprint, model)
    ? 'was called infeasible by a rule that the database may not enforce'
    : 'has changed';
}

/** The cases that are new or changed, if the plan needs no other work. */
function editedCases(stored: StoredPlan, model: Model): Set<string> | undefined {
  const { fingerprint, plan } = stored;
  const hasOtherWork =
    fingerprint.dialect !== model.dialect?.name ||
    plan.cutShort ||
    stored.damage !== undefined ||
    changedSchema(fingerprint, model).length + absentCases(stored, model).length > 0;
  if (hasOtherWork) return undefined;
  const undecided = plan.unsolved.filter(({ reason }) => reason !== 'infeasible').map(({ name }) => name);
  return new Set([...changedCases(stored, model), ...undecided]);
}

/** Why the plan is out of date for this model on the real clock. None means that it is up to date. */
export function staleReasons(stored: StoredPlan, model: Model, options: StalenessOptions): string[] {
  const { fingerprint } = stored;
  const absent = options.someCases ? [] : absentCases(stored, model);
  const changes = [
    ...(stored.damage === undefined ? [] : [stored.damage]),
    ...changedSettings(stored.settings, options.settings),
    ...changedSchema(fingerprint, model),
    ...changedGenerators(fingerprint, model, !options.foreignCompiler).map(
      (column) => `the generator of ${column} has changed`,
    ),
    ...changedCases(stored, model).map((name) => `${JSON.stringify(name)} ${changeOf(name, stored, model)}`),
    ...absent.map((name) => `${JSON.stringify(name)} is gone`),
  ];
  if (changes.length > 0) return changes;
  const now = BigInt(Date.now());
  return planFor(stored.plan, model).groups.flatMap((group) => {
    const fault = plannedGroupFault(group, model, now);
    return fault === undefined ? [] : [`group ${group.id} no longer holds: ${fault}`];
  });
}

/** Whether a new plan may keep the old one's rows: they have the values that it would be given now. */
function isReusable(stored: StoredPlan, model: Model, settings: PlanSettings, bySource: boolean): boolean {
  const tables = stored.plan.groups.flatMap((group) => Object.keys(group.rows));
  const hasRows = (column: string): boolean => tables.some((table) => column.startsWith(`${table}.`));
  return (
    changedSettings(stored.settings, settings).length === 0 &&
    !changedGenerators(stored.fingerprint, model, bySource).some(hasRows)
  );
}

/** What the planner is to start from. `bySource` is false where a test runner has compiled the generators. */
export function startingPoint(
  stored: StoredPlan | undefined,
  model: Model,
  settings: PlanSettings,
  bySource = true,
): Pick<SolveOptions, 'previous' | 'edited' | 'changed'> {
  if (!stored || !isReusable(stored, model, settings, bySource)) return {};
  return {
    previous: stored.plan,
    edited: editedCases(stored, model),
    changed: new Set(changedCases(stored, model)),
  };
}
