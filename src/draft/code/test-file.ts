import type { RunnerName } from '../../project/init/runner';
import { quoted, type Importable } from '../../project/init/templates';
import { chosen, termOfInput, type Shape } from '../arguments';
import { plural, variableName } from '../names';
import type { Observation, Write } from '../observation';
import { filterOf, termsIn, type Path } from '../path';
import type { Method, Service } from '../services';
import { Imports } from './imports';
import { memberCode, objectCode, TestPrinter, type Spelling } from './terms';
import { capitalized } from '../../model/text';

export interface WrittenTest {
  readonly scenario: string;
  readonly name: string;
  readonly method: Method;
  readonly path: Path;
  readonly observed: Observation;
}

export interface TestSetting {
  readonly runner: RunnerName;
  readonly dataSource: Importable & { readonly promised: boolean };
  readonly scenarioFile: string;
  readonly spelling: Spelling;
}

const ASSERT = 'node:assert/strict';

function helperCode(imports: Imports): string {
  return `/** Whether \`actual\` has all that \`expected\` names. A Set stands for a list in any order. */
function matches(actual: unknown, expected: unknown): boolean {
  if (typeof expected !== 'object' || expected === null || expected instanceof Date)
    return ${imports.from('node:util', 'isDeepStrictEqual')}(actual, expected);
  if (expected instanceof Set || Array.isArray(expected)) {
    const left: unknown[] = Array.isArray(actual) ? [...actual] : [];
    const isFound = (item: unknown) => {
      const at = left.findIndex((other, index) => (index === 0 || expected instanceof Set) && matches(other, item));
      return at >= 0 && left.splice(at, 1).length > 0;
    };
    return Array.isArray(actual) && [...expected].every(isFound) && left.length === 0;
  }
  return Object.entries(expected).every(([key, value]) => matches(Object(actual)[key], value));
}
`;
}

/** The function that builds a service in a test. */
export function factoryCode(service: Service, imports: Imports): string {
  const body = service.construction(imports);
  const parameter = `${body.includes('dataSource') ? '' : '_'}dataSource: ${imports.from('typeorm', 'type DataSource', 'DataSource')}`;
  return `${service.isAsync ? 'async ' : ''}function build${service.name}(${parameter}) {\n  return ${body};\n}\n`;
}

/** One test's body. It notes which of the case's rows it reads. */
class TestBody {
  readonly printer: TestPrinter;
  readonly lines: string[] = [];
  usesHelper = false;
  private readonly dataSource: string;

  constructor(
    private readonly test: WrittenTest,
    private readonly imports: Imports,
    private readonly setting: TestSetting,
  ) {
    const { dataSource, spelling } = setting;
    this.printer = new TestPrinter(imports, spelling);
    this.dataSource = dataSource.promised ? '(await dataSource)' : 'dataSource';
    const names = new Set<string>();
    const checks = test.observed.writes.map((write) => this.write(write, names));
    this.lines.push(
      ...checks.flatMap(({ before }) => before),
      ...this.outcome(),
      ...checks.map(({ after }) => after),
    );
  }

  private argument(shape: Shape): string {
    const form = chosen(shape, this.test.path.choices);
    switch (form.kind) {
      case 'input':
        return this.printer.print(termOfInput(form));
      case 'value':
        return form.code(this.imports).replace(/^dataSource/, this.dataSource);
      case 'row':
        // A copy, since the method may change it.
        return `${this.dataSource}.manager.create(${this.printer.entity(form.entity)}, ${this.printer.print({ kind: 'result', name: form.name })})`;
      case 'list':
        return `[${form.items.map((item) => this.argument(item)).join(', ')}]`;
      case 'object': {
        const entries = form.properties.map(([key, value]) => [key, this.argument(value)] as const);
        const literal = objectCode(entries.filter(([, code]) => code !== 'undefined'));
        return form.class ? `Object.assign(new ${this.imports.of(form.class)}(), ${literal})` : literal;
      }
    }
  }

  private call(): string {
    const { service, name, parameters, exported } = this.test.method;
    const args = parameters.map((parameter) => this.argument(parameter));
    while (args.at(-1) === 'undefined' && args.length > this.test.method.required) args.pop();
    const built = service && `build${service.name}(${this.dataSource})`;
    const callee = !service
      ? this.imports.of(exported, name)
      : (service.isAsync ? `(await ${built})` : built) + memberCode(name);
    return `${callee}(${args.join(', ')})`;
  }

  private outcome(): string[] {
    const { throws, value } = this.test.observed;
    const [assert, expected] = [
      (name: string): string => this.imports.from(ASSERT, name),
      this.printer.print(value).replace(/!$/, ''),
    ];
    if (throws)
      return [
        `await ${assert('rejects')}(async () => ${this.call()}${expected === '{}' ? '' : `, ${expected}`});`,
      ];
    if (value.kind === 'unknown') return [`await ${assert('doesNotReject')}(async () => ${this.call()});`];
    const isPartial = termsIn(value).some(
      (term) => term.kind === 'object' || term.kind === 'unknown' || (term.kind === 'array' && term.anyOrder),
    );
    this.usesHelper = isPartial;
    if (!isPartial) return [`${assert('deepEqual')}(await ${this.call()}, ${expected});`];
    return [
      `const result = await ${this.call()};`,
      `${assert('ok')}(matches(result, ${expected}), ${this.imports.from('node:util', 'inspect')}(result, { depth: 4 }));`,
    ];
  }

  /** States are shared, so a new row shows as one more of its kind than before. */
  private write(
    { entity, key = [], values, change }: Write,
    names: Set<string>,
  ): { before: string[]; after: string } {
    const where = this.printer.print(filterOf([...key, ...values]), { entity, path: [] });
    const isSoft = this.setting.spelling.dataSource.getMetadata(entity).deleteDateColumn !== undefined;
    const counting = (filter: string): string =>
      `await ${this.dataSource}.manager.${isSoft ? 'count' : 'countBy'}(${this.printer.entity(entity)}, ${isSoft ? `{ where: ${filter}, withDeleted: true }` : filter})`;
    const equal = this.imports.from(ASSERT, 'equal');
    if (change === 'updated' || change === 'deleted')
      return { before: [], after: `${equal}(${counting(where)}, ${change === 'updated' ? 1 : 0});` };
    const filter = variableName(`${change > 0 ? 'new' : 'old'}${capitalized(entity)}`, names);
    const before = variableName(`${plural(entity)} before`, names.add(filter));
    names.add(before);
    return {
      before: [`const ${filter} = ${where} as const;`, `const ${before} = ${counting(filter)};`],
      after: `${equal}(${counting(filter)}, ${before} ${change > 0 ? '+' : '-'} ${Math.abs(change)});`,
    };
  }
}

/** The results of searches that a test reads, which its case must return. */
export function resultsReadBy(test: WrittenTest, setting: TestSetting): ReadonlySet<string> {
  return new TestBody(test, new Imports(setting.scenarioFile), setting).printer.results;
}

export function testFile(file: string, tests: readonly WrittenTest[], setting: TestSetting): string {
  const imports = new Imports(file);
  const dataSource = imports.of(setting.dataSource, 'dataSource');
  const bodies = tests.map((test) => ({ test, body: new TestBody(test, imports, setting) }));
  const blocks = bodies.map(({ test, body: { printer, lines } }) => {
    const given = [
      ...(printer.inputs.size > 0 ? ['input'] : []),
      ...(printer.results.size > 0 ? ['rows'] : []),
    ];
    const scenario = imports.of({ file: setting.scenarioFile, name: test.scenario });
    const parameter = given.length > 0 ? `{ ${given.join(', ')} }` : '';
    return `  test(${scenario}, ${quoted(test.name)}, async (${parameter}) => {${lines.map((line) => `\n    ${line}`).join('')}\n  });\n`;
  });
  const services = new Set(tests.flatMap(({ method }) => method.service ?? []));
  const parts = [
    ...[...services].map((service) => factoryCode(service, imports)),
    ...(bodies.some(({ body }) => body.usesHelper) ? [helperCode(imports)] : []),
    `${imports.from(`typeorm-scenarios/${setting.runner}`, 'describeScenarios')}(${dataSource}, (test) => {\n${blocks.join('\n')}});\n`,
  ];
  return `${imports.text()}\n\n${parts.join('\n')}`;
}
