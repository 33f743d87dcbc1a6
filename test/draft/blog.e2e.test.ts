import { expect } from 'chai';
import { createScratch, describeDialects, DIALECTS, type Scratch } from '../support/databases';
import { exited, succeeded, useProjects, type Run, type UserProject } from '../support/project';
import { BLOG } from './blog';

const SERVICE = 'src/blog.ts';

describeDialects('draft of lazy relations, plain SQL, JSON and join tables', (dialect) => {
  const create = useProjects();
  let scratch: Scratch;
  let project: UserProject;
  let drafted: Run;

  before(async () => {
    scratch = await createScratch(dialect);
    project = create(BLOG).link('pg', 'mysql2');
    if (dialect !== 'sqlite') project.env = { DATABASE_URL: (scratch.options as { url: string }).url };
    drafted = succeeded(await project.draft(SERVICE, '--out', 'seeds'));
  });
  after(() => scratch.drop());

  it('reaches every branch that rows and arguments decide, in files that compile', () => {
    const missed = drafted.stdout.match(/(?<=^ {2}src.blog.ts:)\d+/gm) ?? [];
    const lines = missed.map((line) => BLOG[SERVICE].split('\n')[Number(line) - 1]);
    expect(drafted.stdout.match(/^Blog\.\w+/gm)).to.have.length(12);
    for (const line of lines) expect(line, drafted.stdout).to.match(/=== 'postgres'|getHours/);
    expect(drafted.stderr.match(/(?<=^warning: ).*/gm)).to.deep.equal([
      'src/blog.ts:14: @Max is not copied to the drafted input, which may therefore break it.',
      'src/blog.ts:107: new Date().getHours() < 24 depends on the date or the time of day.',
    ]);
  });

  it("keeps validators, a package's time relative to now, and this year out of the tests", () => {
    expect(project.read('seeds/blog.scenario.ts'))
      .to.contain('@IsIn(THEMES)')
      .and.contain('@Matches(/^[a-z]{4}$/)')
      .and.contain('now.minus({ days: 7 })');
    expect(project.read('seeds/blog.test.ts'))
      .to.contain('receipt')
      .and.contain('do not follow from the case: Post.postedAt')
      .and.not.contain(`R${new Date().getFullYear()}`);
  });

  // What a drafted test asserts is the same on every database, so the last one stands for all.
  if (dialect !== DIALECTS.at(-1)) return;
  it('writes tests that fail just where a write is changed, on a plan with another seed', async () => {
    project
      .edit('typeorm-scenarios.config.cjs', 'boundary: true', 'boundary: true, seed: 7')
      .edit(SERVICE, '{ ...writer.settings, theme }', "{ ...writer.settings, theme: 'none' }")
      .edit(SERVICE, 'await manager.save(post);', '')
      .edit(SERVICE, "return 'too new';", "return this.view(id).then(() => 'too new');")
      .edit(SERVICE, "'karma', 5", "'karma', 6")
      .edit(SERVICE, '{ id, ...changes }', '{ id }');
    const run = await project.node('--import', 'typeorm-scenarios/register', '--test', 'seeds/blog.test.ts');
    const failed = exited(1, run).stdout.match(/(?<=^\s*not ok \d+ - )Blog\w+\.\w+/gm) ?? [];
    expect([...new Set(failed.map((name) => name.replace(/With.*/, '')))]).to.have.members([
      'BlogRestyle.restyled',
      'BlogTag.tagged',
      'BlogLike.tooNew',
      'BlogLike.liked',
      'BlogPatch.patched',
    ]);
  });
});
