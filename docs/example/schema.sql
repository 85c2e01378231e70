create table files (
    owner text not null,
    name text not null,
    content bytea not null,
    primary key (owner, name)
);

-- What Ration's reconciler reads. It adds up the rows of each subject itself.
create view ration_source as
select 'user:' || owner as subject, 'storage'::text as resource, octet_length(content)::bigint as amount
from files;

-- A file from before Ration, which users.csv accounts for.
insert into files values ('eve', 'plans', repeat('x', 300000)::bytea);
