/** Follows `query(sql, parameters)`, by writing the statement as the QueryBuilder that would make it. */
import type { EntityMetadata } from 'typeorm';
import { firstList, locatedPieces, pieces, replaceTokens, splitAt, unquote } from '../../dialects/sql-text';
import { collapseWhitespace } from '../../model/text';
import { constant, type BuilderCall, type DraftTerm } from '../path';
import type { Invocation } from './frame';
import { change, following, read, READINGS, type Reading } from './results';
import { unknownResult } from './searches';
import type { Trace, Write } from './trace';
import { itemsOf, termOf, traced, wholeTermOf, type Traced } from './traced';
import { assignmentBySql, noteWrites } from './writes';

interface Clause {
  /** In upper case. */
  readonly keyword: string;
  readonly text: string;
}

const KEYWORD =
  /^(SELECT|UPDATE|DELETE|INSERT\s+INTO|VALUES|SET|FROM|(?:INNER\s+|LEFT\s+(?:OUTER\s+)?)?JOIN|ON|WHERE|(?:GROUP|ORDER)\s+BY|HAVING|LIMIT|OFFSET|RETURNING|FOR\s+(?:UPDATE|SHARE)|WITH|UNION|INTERSECT|EXCEPT|CROSS|NATURAL|USING|WINDOW|(?:RIGHT|FULL)(?=\s+(?:OUTER|JOIN)))\b/i;

function clausesOf(sql: string): Clause[] {
  const starts: { keyword: string; start: number; end: number }[] = [];
  for (const { start } of locatedPieces(sql)) {
    const [found] = KEYWORD.exec(sql.slice(start)) ?? [];
    const isOperand = /(\bIS\s+(NOT\s+)?DISTINCT\s+|\.)$/i.test(sql.slice(0, start));
    if (found && !isOperand && start >= (starts.at(-1)?.end ?? 0))
      starts.push({ keyword: collapseWhitespace(found).toUpperCase(), start, end: start + found.length });
  }
  return starts.map(({ keyword, end }, at) => ({
    keyword,
    text: sql.slice(end, starts[at + 1]?.start).trim(),
  }));
}

/** One statement, whose parameters have been given the names `:p1`, `:p2` and so on. */
class Statement {
  readonly clauses: readonly Clause[];

  constructor(
    sql: string,
    private readonly parameters: readonly Traced[],
    private readonly trace: Trace,
  ) {
    // Where parameters are numbered, `?` is an operator.
    const mark = /\$\d/.test(sql) || parameters.length === 0 ? /^\$(\d+)$/ : /^\?$/;
    let position = 0;
    const named = replaceTokens(sql, (token) =>
      /^(--|\/\*|;)/.test(token)
        ? ' '
        : token.replace(
            mark,
            (_, number: unknown) => `:p${typeof number === 'string' ? number : ++position}`,
          ),
    );
    this.clauses = clausesOf(named.replace(/\s*\n\s*/g, ' '));
  }

  textOf(keyword: string): string {
    return this.clauses.find((clause) => clause.keyword === keyword)?.text ?? '';
  }

  /** Reads `name`, `schema.name` or `name AS alias`. Undefined for anything else, such as a subquery or a list. */
  table(text: string): { entity: EntityMetadata; alias: string } | undefined {
    const words = pieces(text).filter((word) => word.toUpperCase() !== 'AS');
    const [name = '', alias = name, ...rest] = words.slice(words.lastIndexOf('.') + 1).map(unquote);
    const entity = this.trace.dataSource.entityMetadatas.find(
      ({ tableName, tableType }) =>
        tableType !== 'entity-child' && tableName.toLowerCase() === name.toLowerCase(),
    );
    return entity && rest.length === 0 ? { entity, alias } : undefined;
  }

  private parameter(text: string): Traced | undefined {
    return this.parameters[Number(/^:p(\d+)$/.exec(text)?.[1]) - 1];
  }

  /** A QueryBuilder's calls for one clause. Undefined if it has none. */
  private callsFor({ keyword, text }: Clause, next: Clause | undefined): BuilderCall[] | undefined {
    const call = (method: string, ...args: unknown[]): BuilderCall => ({ method, args: args.map(constant) });
    if (keyword.endsWith('JOIN')) {
      const joined = this.table(text);
      const method = keyword.startsWith('LEFT') ? 'leftJoin' : 'innerJoin';
      return joined && next?.keyword === 'ON'
        ? [call(method, joined.entity.target, joined.alias, next.text)]
        : undefined;
    }
    switch (keyword) {
      case 'SELECT': {
        // TypeORM would name a lone `alias.column` after both parts.
        const [, dot, column, ...rest] = pieces(text);
        return [
          dot === '.' && column && column !== '*' && rest.length === 0
            ? call('select', text, unquote(column))
            : call('select', text),
        ];
      }
      case 'WHERE':
      case 'HAVING':
        return [call(keyword.toLowerCase(), text)];
      case 'GROUP BY':
        return [call('groupBy', text)];
      case 'ORDER BY':
        return splitAt(',', text).map((key) =>
          call('addOrderBy', key.replace(/\s+(ASC|DESC)$/i, ''), /\sDESC$/i.test(key) ? 'DESC' : 'ASC'),
        );
      case 'LIMIT':
      case 'OFFSET': {
        const amount = this.parameter(text) ?? traced(Number(text));
        return Number.isNaN(amount.value)
          ? undefined
          : [{ method: keyword.toLowerCase(), args: [termOf(amount)] }];
      }
      default:
        return /^(UPDATE|DELETE|SET|FROM|ON|RETURNING|FOR .*)$/.test(keyword) ? [] : undefined;
    }
  }

  /** Undefined if a QueryBuilder cannot say which rows the statement is about. */
  builderCalls(): BuilderCall[] | undefined {
    const made = this.clauses.map((clause, at) => this.callsFor(clause, this.clauses[at + 1]));
    if (made.includes(undefined)) return undefined;
    const calls = made.flatMap((each) => each ?? []);
    const used = new Set(JSON.stringify(calls).match(/(?<=:)p\d+/g));
    const entries = [...used].map((name): [string, DraftTerm] => [
      name,
      wholeTermOf(this.parameter(`:${name}`) ?? traced(undefined)),
    ]);
    const parameters: BuilderCall[] =
      entries.length > 0 ? [{ method: 'setParameters', args: [{ kind: 'object', entries }] }] : [];
    // Plain SQL sees soft-deleted rows, also in the tables that it joins.
    const isSoft = this.clauses.some(({ text }) => this.table(text)?.entity.deleteDateColumn);
    return [...(isSoft ? [{ method: 'withDeleted', args: [] }] : []), ...calls, ...parameters];
  }

  /** The parameters that are stored in columns, added to them or taken from them. */
  values(entity: EntityMetadata, assignments: readonly (readonly string[])[]): Write['values'] {
    return assignments.flatMap(([name = '', value = '']) => {
      const column = entity.findColumnWithDatabaseName(unquote(name));
      return column ? assignmentBySql(column, value, (parameter) => this.parameter(`:${parameter}`)) : [];
    });
  }
}

export function callQuery(trace: Trace, call: Invocation, sql: string): Traced {
  const { site, args } = call;
  const statement = new Statement(
    sql,
    args[1] && Array.isArray(args[1].value) ? itemsOf(args[1]) : [],
    trace,
  );
  const verb = statement.clauses[0]?.keyword ?? '';
  const subject = statement.textOf(verb === 'SELECT' || verb === 'DELETE' ? 'FROM' : verb);
  const table = statement.table(verb === 'INSERT INTO' ? subject.replace(/\(.*/, '') : subject);
  const calls = statement.builderCalls();
  if (table && calls) {
    const { entity, alias } = table;
    const asked = { trace, site, entity, query: { entity: entity.name, alias, calls } };
    if (verb === 'SELECT') return read(call, asked, READINGS.get('getRawMany') as Reading);
    const assignments = splitAt(',', statement.textOf('SET')).map((each) => splitAt('=', each));
    return change(call, asked, statement.values(entity, assignments));
  }
  if (table && verb !== 'SELECT') {
    const row = splitAt(',', firstList(statement.textOf('VALUES')));
    const assignments = splitAt(',', firstList(subject)).map((name, at) => [name, row[at] ?? '']);
    const values = statement.values(table.entity, assignments);
    noteWrites({ trace, site, entity: table.entity }, [{ values, isOpenEnded: values.length === 0 }]);
  }
  trace.unfollowedSites.add(site);
  return following(call, unknownResult);
}
