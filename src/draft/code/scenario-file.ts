import { leavesOf } from '../arguments';
import { termsOf, type Path, type Search, type Step } from '../path';
import type { Method } from '../services';
import { Imports } from './imports';
import { indented } from './layout';
import { objectCode, ScenarioPrinter, type Spelling } from './terms';

export interface WrittenCase {
  readonly name: string;
  readonly path: Path;
  /** The results of searches that its test needs. Default: all. */
  readonly returned?: ReadonlySet<string>;
}

export interface WrittenScenario {
  readonly name: string;
  readonly method: Method;
  readonly cases: readonly WrittenCase[];
}

const PACKAGE = 'typeorm-scenarios';

function searchCode({ query, verb, length, column }: Search, printer: ScenarioPrinter): string {
  const [db, entity] = [printer.helper('db'), printer.entity(query.entity)];
  const property = { entity: query.entity, path: [] };
  if ('calls' in query) {
    const type = verb.startsWith('raw') ? '<Record<string, string | number>>' : '';
    return `${db}\n  .query(${entity}, ${printer.print({ kind: 'constant', value: query.alias })})${printer.calls(query.calls, '\n  ', property)}\n  .${verb}${type}(${length ?? ''})`;
  }
  const { where, ...options } = query.options;
  const filter = where ? printer.print(where, property) : '{}';
  const others = Object.entries(options).map(([name, value]) => [name, printer.print(value)] as const);
  const args = [
    entity,
    column && `'${column}'`,
    others.length > 0 ? objectCode([['where', filter], ...others]) : filter,
    length,
  ];
  return `${db}.${verb}(${args.filter((arg) => arg !== undefined).join(', ')})`;
}

/** A guard on a count that nothing else reads, which `db.count` takes as its test. */
function testOfCount(search: Search, { steps }: Path, returned: ReadonlySet<string>): Step | undefined {
  const [reader, ...others] = steps.filter((step) =>
    termsOf(step).some((term) => term.kind === 'result' && term.name === search.name),
  );
  const isDirect =
    reader?.kind === 'guard' &&
    reader.subject.kind === 'result' &&
    steps[steps.indexOf(search) + 1] === reader;
  return search.verb === 'count' && isDirect && others.length === 0 && !returned.has(search.name)
    ? reader
    : undefined;
}

/** Drivers give decimals and days as text. Where the code has converted one, the guard mixes the two types. */
function typeArgument(guard: Step): string {
  const conversions = termsOf(guard).flatMap((term) =>
    term.kind === 'call' && !term.self ? [term.name] : [],
  );
  if (conversions.length === 0) return '';
  return conversions.includes('new Date')
    ? '<string | Date>'
    : `<string | number${conversions.includes('BigInt') ? ' | bigint' : ''}>`;
}

function stepLines(path: Path, returned: ReadonlySet<string>, printer: ScenarioPrinter): string[] {
  const merged = new Set<Step | undefined>(
    path.steps.map((step) => (step.kind === 'search' ? testOfCount(step, path, returned) : undefined)),
  );
  // From the last step back, so that a search knows whether anything reads its result.
  const lines = path.steps.toReversed().flatMap((step) => {
    if (merged.has(step)) return [];
    if (step.kind === 'guard')
      return [
        `${printer.helper('guard')}${typeArgument(step)}(${printer.print(step.subject)}, ${printer.print(step.test, step.property)});`,
      ];
    const test = testOfCount(step, path, returned);
    if (test?.kind === 'guard')
      return [
        `${searchCode(step, printer).slice(0, -1)}${'calls' in step.query ? '' : ', '}${printer.print(test.test)});`,
      ];
    const isRead = printer.results.has(step.name) || returned.has(step.name);
    const isCondition = step.verb !== 'count' && step.column === undefined;
    return isRead || isCondition
      ? [`${isRead ? `const ${step.name} = ` : ''}${searchCode(step, printer)};`]
      : [];
  });
  return lines.toReversed();
}

function scenarioCode(
  { name, method, cases }: WrittenScenario,
  imports: Imports,
  spelling: Spelling,
): string {
  const inputs = method.parameters.flatMap(leavesOf).filter((leaf) => leaf.kind === 'input');
  const inputClass = inputs.length > 0 ? `${name}Input` : undefined;
  const written = cases.map((each) => {
    const printer = new ScenarioPrinter(imports, spelling);
    const results = each.path.steps.flatMap((step) =>
      step.kind === 'search' && step.verb !== 'none' ? [step.name] : [],
    );
    const returned = results.filter((result) => each.returned?.has(result) ?? true);
    return { name: each.name, printer, returned, lines: stepLines(each.path, new Set(returned), printer) };
  });
  // A property with no decorator is an input only if a method reads it.
  const unread = inputs.filter(
    (input) =>
      input.decorators.length === 0 && !written.some(({ printer }) => printer.inputs.has(input.name)),
  );
  const methods = written.map(({ name: caseName, printer, returned, lines }, at) => {
    const filled = (at === 0 ? unread : []).map(
      (input) => [`${input.name}Argument`, printer.print({ kind: 'input', name: input.name })] as const,
    );
    const entries = [...returned.map((result) => [result, result] as const), ...filled];
    const remark =
      filled.length > 0 ? ['// A property with no decorator is an input only if some case reads it.'] : [];
    const body = [...lines, ...remark, ...(entries.length > 0 ? [`return ${objectCode(entries)};`] : [])];
    const helpers = [...(printer.inputs.size > 0 ? ['input'] : []), ...[...printer.helpers].sort()];
    const path = (): string =>
      imports.from(PACKAGE, 'type Path', 'Path') + (inputClass ? `<${inputClass}>` : '');
    const parameter = helpers.length > 0 ? `{ ${helpers.join(', ')} }: ${path()}` : `_: ${path()}`;
    return `  @${imports.from(PACKAGE, 'Case')}()\n  ${caseName}(${parameter}) {${indented(body, 4)}\n  }`;
  });
  const properties = inputs.map(
    (input) =>
      `  ${input.decorators.map((each) => `${each(imports)} `).join('')}${input.name}!: ${input.isTimeAsText ? 'Date' : input.type};\n`,
  );
  const declared = inputClass ? `class ${inputClass} {\n${properties.join('')}}\n\n` : '';
  const options = inputClass ? `{ input: ${inputClass} }` : '';
  return `${declared}@${imports.from(PACKAGE, 'Scenario')}(${options})\nexport class ${name} {\n${methods.join('\n\n')}\n}\n`;
}

export function scenarioFile(
  file: string,
  scenarios: readonly WrittenScenario[],
  spelling: Spelling,
): string {
  const imports = new Imports(file);
  const classes = scenarios.map((each) => scenarioCode(each, imports, spelling));
  return `${imports.text()}\n\n${classes.join('\n')}`;
}
