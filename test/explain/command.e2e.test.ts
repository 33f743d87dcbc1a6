import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { libraryApp } from '../support/library-app';
import { CHECKOUT, exited, succeeded, useProjects, type UserProject } from '../support/project';

/** Far above what is needed, so that a busy machine gives the same answers. */
const PATIENT = { 'typeorm-scenarios.config.json': { timeLimit: 3000 } };

function wordsOf(command: string) {
  return Array.from(command.matchAll(/'(.*?)'|\S+/g), ([word, quoted]) => quoted ?? word);
}

const reproduce = (project: UserProject, output: string) =>
  project.cli(...wordsOf(/^ +npx typeorm-scenarios (.*)$/m.exec(output)![1]!));

describe('the examples in docs/explain.md', () => {
  const page = readFileSync(join(CHECKOUT, 'docs/explain.md'), 'utf8');
  const examples = [...page.matchAll(/^```console\n\$ npx typeorm-scenarios (.*)\n([^]*?)^```/gm)];
  const newProject = useProjects();
  let project: UserProject;

  before(() => {
    project = newProject({ ...PATIENT, 'post.json': /^```json\n([^]*?)^```/m.exec(page)![1]! });
    expect(examples).to.have.length(3);
  });

  for (const [, command = '', shown = ''] of examples) {
    it(`print what it shows: ${command}`, async () => {
      const { stdout } = exited(
        shown.includes('has no solution') ? 1 : 0,
        await project.cli(...wordsOf(command)),
      );
      const tail = shown.replace(/^\.\.\.\n/, '');
      expect(tail === shown ? stdout : stdout.slice(-tail.length)).to.equal(tail);
    });
  }

  it('give a command that prints the state', async () => {
    const { stdout } = succeeded(await reproduce(project, examples[0]![2]!));
    expect(JSON.parse(stdout).rows.parcel).to.deep.equal([{ id: 1, kilos: 30, lost: true }]);
  });
});

describe('explain, on a project with a data source', () => {
  const newProject = useProjects();
  let project: UserProject;

  before(() => {
    project = newProject({
      ...libraryApp(),
      ...PATIENT,
      'seeds/reading.scenario.ts': `import { IsInt, Max } from 'class-validator';
        import { LessThan, MoreThan } from 'typeorm';
        import { Flow, Scenario, type Path } from 'typeorm-scenarios';
        import { Book } from '../src/book.entity.js';
        class Bookmark {
          @IsInt() @Max(100) page!: number;
        }
        @Scenario({ input: Bookmark })
        export class Reading {
          @Flow()
          open({ input, db, when }: Path<Bookmark>) {
            const book = db.one(Book, { pages: MoreThan(200), author: { name: 'Ann' } });
            return when(book.pages, LessThan(input.page), 'past the end');
          }
        }`,
      'names.json': {
        cases: [
          {
            name: 'long name',
            steps: [{ search: 'SELECT * FROM author WHERE LENGTH(name) > 60', count: '= 1' }],
          },
        ],
      },
    }).link();
  });

  it("shows a scenario's inputs and rows, and a command that seeds them", async () => {
    const { stdout } = succeeded(await project.cli('explain', 'Authors.known'));
    const [, id] = /Inputs\n {2}id = (\d+)\n/.exec(stdout)!;
    expect(stdout).to.include('seeds/authors.scenario.ts:13: db.one(Author, { id: input.id })');
    expect(stdout).to.match(new RegExp(`author: +id\n +${id}\n`));
    expect(succeeded(await reproduce(project, stdout)).stdout).to.equal(`Authors.known: {"id":${id}}\n`);
  });

  it("follows a dead path through a found row's field to an input's validator", async () => {
    const { stdout } = succeeded(await project.cli('explain', 'Reading.open/past the end'));
    expect(stdout).to.include('is a dead path');
    expect(stdout).to.include('needs at least 1 row where Book.pages > 200\n');
    expect(stdout).to.include('takes book.pages from the Book.pages of that row');
    expect(stdout).to.include('seeds/reading.scenario.ts:13: book.pages < input.page');
    expect(stdout).to.include('seeds/reading.scenario.ts:6: input.page is at most 100');
  });

  it("traces a model file's conflict to the line of the entity", async () => {
    const { stdout } = exited(1, await project.cli('explain', 'long name', 'names.json'));
    expect(stdout).to.include('src/author.entity.ts:6: author.name has at most 60 characters');
  });

  it('does so in a project of ES modules too', async () => {
    const modular = newProject({
      ...libraryApp(),
      ...PATIENT,
      'package.json': { type: 'module' },
      'names.json': project.read('names.json'),
    }).link();
    const { stdout } = exited(1, await modular.cli('explain', 'long name', 'names.json'));
    expect(stdout).to.include('src/author.entity.ts:6: author.name has at most 60 characters');
  });

  it('suggests a name', async () => {
    const { stdout, stderr } = exited(2, await project.cli('explain', 'Books.lnog'));
    expect(stderr).to.include('Did you mean "Books.long"?');
    expect(stdout).to.equal('');
  });
});
