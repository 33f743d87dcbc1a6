import type { DataSource, EntityMetadata, EntityTarget, ObjectLiteral } from 'typeorm';
import { callerPlace } from '../../../decorators/place';
import type { Place, Problem } from '../../model/problem';
import { didYouMean } from '../suggest';
import { describe, describeCondition } from './describe';
import { queryFor, type Endings } from './query';
import { propertiesOf, rowFor } from './rows';
import { mistakeAt, snapshot, symbolFor, symbolsFor, type InputNames, type NoteRead } from './symbols';
import { isOrdered, isPlainObject, TOTALS, Unknown } from './written';
import type {
  Condition,
  Find,
  Lookup,
  Parameters,
  Statement,
  ScenarioTerm,
  TotalName,
  Verb,
} from './written';
import { LIMITS } from '../../model/limits';

/** What one run of a method writes to. */
export interface Recorder {
  readonly dataSource: DataSource;
  readonly inputs: InputNames;
  readonly reader: NoteRead;
  /** Notes something that is a mistake unless a path marks it as used. */
  readonly hold: (mistake: () => Problem) => { used: boolean };
  readonly state: (statement: Statement) => void;
  /** Picks one of the labelled branches, and gives its position. */
  readonly branch: (labels: readonly string[], place: Place) => number;
}

/** Options of `find` that say nothing about which rows exist. */
const PRESENTATION = ['select', 'cache', 'lock'];

function entityIn(dataSource: DataSource, given: unknown, place: Place): EntityMetadata {
  const target = given as EntityTarget<ObjectLiteral>;
  if (given && dataSource.hasMetadata(target)) return dataSource.getMetadata(target);
  const name = typeof given === 'function' ? given.name || 'A subquery' : describe(given);
  const known = dataSource.entityMetadatas.map((entity) => entity.name);
  const fix = known.includes(name)
    ? 'The data source has another class of that name. Load both from the same file, source or compiled.'
    : (didYouMean(name, known) ?? 'Add it to the entities of the data source.');
  throw mistakeAt(place, `${name} is not an entity of the data source`, fix);
}

const OPTIONS = ['where', 'withDeleted', 'relations', 'set', 'order', 'skip', 'take'];

function findOf(entity: EntityMetadata, filter: unknown, place: Place): Find {
  const copy = snapshot(filter);
  const isOption = (key: string): boolean => OPTIONS.includes(key) && !propertiesOf(entity).includes(key);
  if (!isPlainObject(copy) || !Object.keys(copy).some(isOption))
    return { form: 'find', entity, where: copy ?? {}, withDeleted: false, place };
  const { where = {}, withDeleted, relations, set, order, skip, take, ...rest } = copy;
  const [other] = Object.keys(rest);
  if (other === undefined)
    return {
      form: 'find',
      entity,
      where,
      withDeleted: Boolean(withDeleted),
      relations,
      set,
      order,
      skip,
      take,
      place,
    };
  const fix = PRESENTATION.includes(other)
    ? 'Leave it out: a search says which rows exist.'
    : 'Put it in where.';
  throw mistakeAt(place, `A search takes ${OPTIONS.join(', ')}, but not ${other}`, fix);
}

function conditionOf(first: unknown, second: unknown, place: Place): Condition {
  const [subject, test] = [snapshot(first), snapshot(second)];
  if (subject instanceof Unknown) return { subject, test };
  if (typeof subject === 'string' && isPlainObject(test))
    return { sql: subject, parameters: test as Parameters };
  const fix =
    'Put the symbol first, as in guard(input.amount, MoreThan(5)). Its === and ! give plain booleans.';
  throw mistakeAt(place, `The value to test is ${describe(subject)}, and not a symbol`, fix);
}

function checkLength(length: unknown, place: Place): asserts length is number {
  if (typeof length === 'number' && Number.isInteger(length) && length >= 0 && length <= LIMITS.listRows)
    return;
  throw mistakeAt(
    place,
    `A list needs its length, a whole number up to ${LIMITS.listRows.toLocaleString('en')}, and is given ${describe(snapshot(length))}`,
    'Write db.many(Entity, filter, 3). For any other number of rows, use db.count.',
  );
}

function endingsFor({ reader, state, branch }: Recorder): Endings<Lookup> {
  const found = new Map<string, number>();
  const nameFor = ({ entity }: Lookup): string => {
    const number = (found.get(entity.name) ?? 0) + 1;
    found.set(entity.name, number);
    return entity.name.replace(/^./, (first) => first.toLowerCase()) + (number > 1 ? `#${number}` : '');
  };
  const rowAt = (lookup: Lookup, name: string, position?: number): object => {
    const row = { name, entity: lookup.entity, lookup, position };
    return rowFor(row, { term: { kind: 'row', row }, place: lookup.place, usage: { used: true } }, reader);
  };
  const find = (lookup: Lookup, verb: Verb): object | null => {
    // With an order or a page, the row is the one that findOne would give.
    const isFirst = verb === 'first' || (verb !== 'none' && isOrdered(lookup));
    state({ kind: 'search', lookup, verb: isFirst && verb === 'some' ? 'first' : verb });
    return verb === 'none' ? null : rowAt(lookup, nameFor(lookup), isFirst ? 0 : undefined);
  };
  const either = (lookup: Lookup, verb: Verb, label: string | undefined): object | null => {
    const { name } = lookup.entity;
    const labels = [label ?? `${name} found`, label ? `not ${label}` : `no ${name}`];
    return find(lookup, branch(labels, lookup.place) === 0 ? verb : 'none');
  };
  return {
    one: (lookup) => find(lookup, 'one'),
    some: (lookup) => find(lookup, 'some'),
    first: (lookup) => find(lookup, 'first'),
    many(lookup, length: unknown) {
      checkLength(length, lookup.place);
      state({ kind: 'list', lookup, length });
      const name = nameFor(lookup);
      return Array.from({ length }, (_, at) => rowAt(lookup, `${name}[${at}]`, at));
    },
    none(lookup) {
      if ('set' in lookup && lookup.set !== undefined)
        throw mistakeAt(lookup.place, 'db.none finds no row to set a value in', 'Put the value in where.');
      find(lookup, 'none');
    },
    findOne: (lookup, label?: string) => either(lookup, isOrdered(lookup) ? 'first' : 'one', label),
    exists: (lookup, label?: string) => either(lookup, 'some', label) !== null,
    count: (lookup, ...tests: unknown[]) => {
      const [term, place] = [{ kind: 'count', lookup } as const, lookup.place];
      if (tests.length === 0) return symbolFor(reader(term, place), reader);
      const condition = { subject: new Unknown(term), test: snapshot(tests[0]) };
      return state({ kind: 'guard', condition, holds: true, place });
    },
  };
}

function totalOf(name: TotalName, lookup: Find, property: unknown): ScenarioTerm {
  const { entity, place, set } = lookup;
  const column = entity.findColumnWithPropertyPathStrict(String(property));
  if (!column) {
    const fix =
      didYouMean(String(property), propertiesOf(entity)) ?? `Write db.${name}(Entity, 'property', where).`;
    throw mistakeAt(place, `${entity.name} has no column ${describe(property)}`, fix);
  }
  if (set === undefined && !isOrdered(lookup)) return { kind: 'total', name, lookup, column };
  throw mistakeAt(
    place,
    `db.${name} takes a where, and no order, skip, take or set`,
    'Use db.many, and add up its items.',
  );
}

function dbFor(recorder: Recorder): object {
  const entityOf = (target: unknown, place: Place): EntityMetadata =>
    entityIn(recorder.dataSource, target, place);
  const endings = endingsFor(recorder);
  const verbs = Object.entries(endings).map(([name, end]) => {
    function verb(target: unknown, filter: unknown, ...rest: never[]): unknown {
      const place = callerPlace(verb);
      return end(findOf(entityOf(target, place), filter, place), ...rest);
    }
    return [name, verb] as const;
  });
  const totals = (Object.keys(TOTALS) as TotalName[]).map((name) => {
    function total(target: unknown, property: unknown, filter: unknown): object {
      const place = callerPlace(total);
      const term = totalOf(name, findOf(entityOf(target, place), filter, place), property);
      return symbolFor(recorder.reader(term, place), recorder.reader);
    }
    return [name, total] as const;
  });
  function query(target: unknown, alias?: string): object {
    const place = callerPlace(query);
    const entity = entityOf(target, place);
    const unfinished = (): Problem => ({
      place,
      cause: `The query on ${entity.name} has no ending after its last condition, so that would be dropped`,
      fix: 'End it with .one(), .some(), .first(), .many(…), .none() or .count(…), or in a flow with .findOne() or .exists().',
    });
    return queryFor(entity, alias ?? entity.name, {
      dataSource: recorder.dataSource,
      entityOf,
      endings,
      open: () => recorder.hold(unfinished),
    });
  }
  return { ...Object.fromEntries([...verbs, ...totals]), query };
}

/** The run-time side of `Path`. */
export function pathFor(recorder: Recorder): object {
  const { inputs, reader, state, branch } = recorder;
  const known = (term: ScenarioTerm): object => symbolFor({ term, place: {}, usage: { used: true } }, reader);

  function guard(first: unknown, second: unknown): void {
    const place = callerPlace(guard);
    state({ kind: 'guard', condition: conditionOf(first, second, place), holds: true, place });
  }
  function when(first: unknown, second: unknown, label?: string): boolean {
    const place = callerPlace(when);
    const condition = conditionOf(first, second, place);
    const labels = label
      ? [label, `not ${label}`]
      : [true, false].map((side) => describeCondition(condition, side));
    const holds = branch(labels, place) === 0;
    state({ kind: 'guard', condition, holds, place });
    return holds;
  }
  function each(table: unknown): unknown {
    const place = callerPlace(each);
    const isTable = Array.isArray(table) || isPlainObject(table);
    const rows = Array.isArray(table)
      ? table.map(
          (item: unknown) => [typeof item === 'string' ? item : describe(snapshot(item)), item] as const,
        )
      : Object.entries(isTable ? table : {});
    const labels = rows.map(([label]) => label);
    if (labels.length === 0 || new Set(labels).size < labels.length) {
      const fix = "Give it one entry for each path, as in each({ draft: 'draft', settled: 'paid' }).";
      throw mistakeAt(place, `each is given ${labels.length === 0 ? 'no entry' : 'one entry twice'}`, fix);
    }
    return rows[branch(labels, place)]?.[1];
  }
  function text(strings: readonly string[], ...values: unknown[]): object {
    const parts = strings.flatMap((string, at) => [string, ...values.slice(at, at + 1)]);
    const operands = parts.filter((part) => part !== '').map(snapshot);
    return symbolFor(reader({ kind: 'text', operands }, callerPlace(text)), reader);
  }

  return {
    input: symbolsFor(inputs, reader),
    db: dbFor(recorder),
    guard,
    when,
    each,
    text,
    now: known({ kind: 'now' }),
    today: known({ kind: 'today' }),
    constant: (value: unknown) => known({ kind: 'constant', value }),
  };
}
