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
