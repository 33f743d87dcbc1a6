import 'reflect-metadata';
import {
  Column,
  CreateDateColumn,
  Entity,
  ManyToOne,
  PrimaryGeneratedColumn,
  type DataSource,
} from 'typeorm';
import { commitGroup, removeState } from '../src/database/seed';
import { committed } from '../src/database/transaction';
import { writeState } from '../src/database/write';
import type { DialectName } from '../src/model/semantics';
import { readSuite } from '../src/read/suite';
import { createScratch, DIALECTS } from '../test/support/databases';

@Entity()
class Author {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ unique: true }) email!: string;
}

@Entity()
class Post {
  @PrimaryGeneratedColumn() id!: number;
  @Column() authorId!: number;
  @ManyToOne(() => Author) author!: Author;
  @Column() title!: string;
  @Column('int') views!: number;
  @Column() published!: boolean;
  @CreateDateColumn() createdAt!: Date;
}

/** Milliseconds, each the median of `RUNS` committed transactions. */
export interface LoadTimes {
  readonly dialect: DialectName;
  readonly rows: number;
  /** `repository.save` in chunks. */
  readonly save: number;
  /** `writeState`, which is how every state is loaded. */
  readonly write: number;
  /** All that `seed` does for a state: it also checks whose rows are there, and records its own. */
  readonly seed: number;
}

const RUNS = 3;
const CHUNK = 500;

type State = {
  readonly author: readonly { id: number; email: string }[];
  readonly post: readonly {
    id: number;
    authorId: number;
    title: string;
    views: number;
    published: boolean;
    createdAt: string;
  }[];
};

function stateOf(rows: number): State {
  const authors = Math.ceil(rows / 20);
  const author = Array.from({ length: authors }, (_, at) => ({
    id: at + 1,
    email: `author${at}@example.com`,
  }));
  const post = Array.from({ length: rows - authors }, (_, at) => ({
    id: at + 1,
    authorId: (at % authors) + 1,
    title: `Post number ${at}`,
    views: at % 1000,
    published: at % 3 > 0,
    createdAt: new Date(Date.UTC(2024, 0, 1) + at * 60_000).toISOString(),
  }));
  return { author, post };
}

/** With no ids, since `save` would otherwise look each one up first. */
function saveAll(dataSource: DataSource, { author, post }: State): Promise<void> {
  return committed(dataSource, async ({ manager }) => {
    const authors = await manager.getRepository(Author).save(
      author.map(({ email }) => ({ email })),
      { chunk: CHUNK },
    );
    const posts = post.map(({ authorId, title, views, published, createdAt }) => ({
      title,
      views,
      published,
      authorId: authors[authorId - 1]?.id,
      createdAt: new Date(createdAt),
    }));
    await manager.getRepository(Post).save(posts, { chunk: CHUNK });
  });
}

async function measureOn(dataSource: DataSource, dialect: DialectName, rows: number): Promise<LoadTimes> {
  const suite = await readSuite({ dataSource, scenarios: [], modelFiles: [] });
  const state = stateOf(rows);
  const median = async (load: () => Promise<unknown>): Promise<number> => {
    const times: number[] = [];
    while (times.length < RUNS) {
      await removeState(suite, { reset: true });
      const start = performance.now();
      await load();
      times.push(performance.now() - start);
      const count = (await dataSource.manager.count(Author)) + (await dataSource.manager.count(Post));
      if (count !== rows) throw new Error(`Loaded ${count} rows of ${rows}`);
    }
    return times.toSorted((a, b) => a - b)[RUNS >> 1] ?? 0;
  };
  return {
    dialect,
    rows,
    save: await median(() => saveAll(dataSource, state)),
    write: await median(() => committed(dataSource, (runner) => writeState(runner, suite, state))),
    seed: await median(() => commitGroup(suite, { id: 1, rows: state, cases: [] })),
  };
}

/** Loads the same rows each way, on SQLite and on the servers that the tests would use. */
export async function measureLoad(rows = 20_000): Promise<LoadTimes[]> {
  const results: LoadTimes[] = [];
  for (const dialect of DIALECTS) {
    const scratch = await createScratch(dialect);
    try {
      results.push(
        await measureOn(await scratch.open({ entities: [Author, Post], autoSave: false }), dialect, rows),
      );
    } finally {
      await scratch.drop();
    }
  }
  return results;
}
