import { collapseWhitespace } from '../../model/text';
import type { RunnerName } from '../../project/init/runner';
import { quoted, type Importable } from '../../project/init/templates';
import { chosen, termOfInput, type Shape } from '../arguments';
import { unasserted, type Observation } from '../observe/observation';
import { termsIn, type Path, type DraftTerm } from '../path';
import type { Method, Service } from '../services';
import { Imports } from './imports';
import { indented } from './layout';
import { memberCode, objectCode, TestPrinter, type Spelling } from './terms';

export interface WrittenTest {
  readonly scenario: string;
  readonly name: string;
  readonly method: Method;
  readonly path: Path;
  readonly observed: Observation;
  /** The entities that the method writes to, on any of its paths. */
  readonly tables: readonly string[];
}

export interface TestSetting {
  readonly runner: RunnerName;
  readonly dataSource: Importable & { readonly promised: boolean };
  readonly scenarioFile: string;
  readonly spelling: Spelling;
}

const ASSERT = 'node:assert/strict';
const OUR_ASSERT = 'typeorm-scenarios/assert';

/** The function that builds a service in a test, if it needs building. */
export function factoryCode(service: Service, imports: Imports): string {
  const body = service.construction?.(imports);
  if (body === undefined) return '';
  const parameter = `${body.includes('dataSource') ? '' : '_'}dataSource: ${imports.from('typeorm', 'type DataSource', 'DataSource')}`;
  return `${service.isAsync ? 'async ' : ''}function build${service.name}(${parameter}) {\n  return ${body};\n}\n`;
}

/** One test's body. It notes which of the case's rows it reads. */
class TestBody {
  readonly printer: TestPrinter;
  readonly lines: readonly string[];
  private readonly dataSource: string;

  constructor(
    private readonly test: WrittenTest,
    private readonly imports: Imports,
    { dataSource, spelling }: TestSetting,
  ) {
    this.printer = new TestPrinter(imports, spelling);
    this.dataSource = dataSource.promised ? '(await dataSource)' : 'dataSource';
    const lost = collapseWhitespace(unasserted(test.observed).join(', '));
    const remark = lost ? [`// Also written, in ways that do not follow from the case: ${lost}.`] : [];
    this.lines = [...this.amidWrites(this.outcome()), ...remark];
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
    const built = service?.construction && `build${service.name}(${this.dataSource})`;
    const subject = built
      ? service.isAsync
        ? `(await ${built})`
        : built
      : this.imports.of(exported, exported.name === 'default' ? (service?.name ?? name) : exported.name);
    const callee = service ? subject + memberCode(name) : subject;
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
    const compare = isPartial ? this.imports.from(OUR_ASSERT, 'assertMatches') : assert('deepEqual');
    return [`${compare}(await ${this.call()}, ${expected});`];
  }

  /** One table's entry for `assertWrites`. */
  private tableCode(entity: string, lists: DraftTerm): string {
    const entries = (lists.kind === 'object' ? lists.entries : []).map(
      ([kind, rows]) =>
        [kind, this.printer.print({ ...rows, anyOrder: false } as DraftTerm, { entity, path: [] })] as const,
    );
    return objectCode(entries);
  }

  /** Puts the lines between those that watch the method's tables, and that assert what was written to them. */
  private amidWrites(lines: readonly string[]): readonly string[] {
    const { tables, observed } = this.test;
    const watched = tables.filter((name) => observed.writes.get(name)?.kind !== 'unknown');
    if (watched.length === 0) return lines;
    const entries = [...observed.writes]
      .filter(([name]) => watched.includes(name))
      .map(([name, lists]) => [name, this.tableCode(name, lists)] as const);
    const entities = watched.map((name) => this.printer.entity(name)).join(', ');
    return [
      `const assertWrites = await ${this.imports.from(OUR_ASSERT, 'watchWrites')}(${this.dataSource}, [${entities}]);`,
      ...lines,
      `await assertWrites(${objectCode(entries)});`,
    ];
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
    return `  test(${scenario}, ${quoted(test.name)}, async (${parameter}) => {${indented(lines, 4)}\n  });\n`;
  });
  const services = new Set(tests.flatMap(({ method }) => method.service ?? []));
  const parts = [
    ...[...services].map((service) => factoryCode(service, imports)).filter(Boolean),
    `${imports.from(`typeorm-scenarios/${setting.runner}`, 'describeScenarios')}(${dataSource}, (test) => {\n${blocks.join('\n')}});\n`,
  ];
  return `${imports.text()}\n\n${parts.join('\n')}`;
}
