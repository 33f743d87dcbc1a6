/** The files of a small application, for tests that run the command line on a user's project. */

/** A project's first compilation spends most of its time on the DOM's and Node's types, unless it leaves them out. */
export const FEW_DECLARATIONS = { lib: ['es2021'], types: [] };

export const TSCONFIG = {
  compilerOptions: {
    target: 'es2021',
    module: 'nodenext',
    strict: true,
    skipLibCheck: true,
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    ...FEW_DECLARATIONS,
  },
};

export const SQLITE = { type: 'sqljs', location: 'library.sqlite' };

export const ENTITIES = {
  'src/genre.ts': `export enum Genre { Novel = 'novel', Poetry = 'poetry' }`,
  'src/author.entity.ts': `import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity()
export class Author {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 60 }) name!: string;
}
`,
  'src/book.entity.ts': `import { Column, Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm';
import { Author } from './author.entity.js';
import { Genre } from './genre.js';

@Entity()
export class Book {
  @PrimaryGeneratedColumn() id!: number;
  @Column() genre!: Genre;
  @Column() pages!: number;
  @ManyToOne(() => Author, { nullable: false }) author!: Author;
}
`,
};

export function dataSourceFile(connection: object = SQLITE) {
  return `import 'reflect-metadata';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { Author } from './src/author.entity.js';
import { Book } from './src/book.entity.js';

const options = { ...${JSON.stringify(connection)}, entities: [Author, Book], synchronize: true };
export default new DataSource(options as DataSourceOptions);
`;
}

export const SCENARIOS = {
  'seeds/books.scenario.ts': `import { MoreThan } from 'typeorm';
import { Case, Scenario, type Path } from 'typeorm-scenarios';
import { Book } from '../src/book.entity.js';

@Scenario()
export class Books {
  @Case()
  long({ db }: Path) {
    db.count(Book, { pages: MoreThan(500) }, 2);
  }

  @Case()
  noneLong({ db }: Path) {
    db.none(Book, { pages: MoreThan(500) });
  }
}
`,
  'seeds/authors.scenario.ts': `import { IsInt } from 'class-validator';
import { Case, Scenario, type Path } from 'typeorm-scenarios';
import { Author } from '../src/author.entity.js';

class Lookup {
  @IsInt() id!: number;
}

@Scenario({ input: Lookup })
export class Authors {
  @Case()
  known({ input, db }: Path<Lookup>) {
    return { author: db.one(Author, { id: input.id }) };
  }
}
`,
};

export function libraryApp(connection: object = SQLITE) {
  return {
    'package.json': { name: 'library' },
    'tsconfig.json': TSCONFIG,
    'ormconfig.ts': dataSourceFile(connection),
    ...ENTITIES,
    ...SCENARIOS,
  };
}
