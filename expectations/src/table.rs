//! A size table: every query of one release or header.

use crate::header::{self, Functions, Types};
use crate::{Constant, Function, Getter, HeaderError, Kind, Query, Release, Type, builtin};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The first release that marks any query optional.
const FIRST_MARKED: Release = Release(2025, 2);

/// Every query that has a getter, in one release or in one vendor's header.
#[derive(Debug)]
pub struct Table {
    /// The built-in release that this is, or that the header is nearest to.
    pub release: Release,
    /// The header that it was read from, unless it is built in.
    pub header: Option<PathBuf>,
    /// In the order of [`Getter::ALL`], then by number.
    pub queries: Vec<Query>,
    /// Positions in `queries`, in the order of their names.
    by_name: OnceLock<Vec<usize>>,
    /// A header's functions and types. Those of a release are built in.
    declared: Option<(Functions, Types)>,
}

impl Table {
    /// The table of a built-in release. It is made once in a process.
    ///
    /// # Panics
    ///
    /// If `release` is not one of [`Release::ALL`].
    pub fn builtin(release: Release) -> Arc<Self> {
        static TABLES: [OnceLock<Arc<Table>>; Release::ALL.len()] =
            [const { OnceLock::new() }; Release::ALL.len()];
        let at = Release::ALL.binary_search(&release).expect("the release is built in");
        let make = || {
            let queries = builtin::queries(release);
            Arc::new(Self {
                release,
                header: None,
                queries,
                by_name: OnceLock::new(),
                declared: None,
            })
        };
        TABLES[at].get_or_init(make).clone()
    }

    /// Reads a `ur_api.h`. If it marks no query optional, it takes the marks of the first release
    /// that does.
    pub fn from_header(path: &Path) -> Result<Arc<Self>, HeaderError> {
        let bytes = header::load(path)
            .map_err(|fault| HeaderError { path: path.into(), faults: vec![fault] })?;
        let mut table = Self::parse(path, &bytes)?;
        table.inherit_optional(&Self::builtin(FIRST_MARKED));
        Ok(Arc::new(table))
    }

    /// The table of the header at `path` that holds `bytes`, with that header's own marks alone.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, HeaderError> {
        let (queries, functions, types) =
            header::read(bytes).map_err(|faults| HeaderError { path: path.into(), faults })?;
        let mut table = Self {
            release: Release::LATEST,
            header: Some(path.into()),
            queries,
            by_name: OnceLock::new(),
            declared: Some((functions, types)),
        };
        // Of equally near ones, the newest.
        let nearest = Release::ALL.iter().rev().min_by_key(|release| table.distance(**release));
        table.release = *nearest.unwrap_or(&Release::LATEST);
        Ok(table)
    }

    /// Takes the optional marks of `marked`, unless this table has some of its own.
    pub fn inherit_optional(&mut self, marked: &Self) {
        if !self.queries.iter().any(|query| query.optional) {
            for query in &mut self.queries {
                query.optional = marked.find(&query.name).is_some_and(|query| query.optional);
            }
        }
    }

    /// The position in `queries` of the query whose canonical name is `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        // Lengths first, since most comparisons then read no text.
        let key = |at: &usize| (self.queries[*at].name.len(), self.queries[*at].name.as_str());
        let sorted = self.by_name.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.queries.len()).collect();
            positions.sort_unstable_by_key(key);
            positions
        });
        sorted.binary_search_by_key(&(name.len(), name), key).ok().map(|at| sorted[at])
    }

    /// The query whose canonical name is `name`.
    pub fn find(&self, name: &str) -> Option<&Query> {
        self.position(name).map(|index| &self.queries[index])
    }

    /// The query that `getter` knows by `number`.
    pub fn numbered(&self, getter: Getter, number: u32) -> Option<&Query> {
        let key = |query: &Query| (query.getter, query.number);
        self.queries.binary_search_by_key(&(getter, number), key).ok().map(|at| &self.queries[at])
    }

    /// The exported function `name`, if the release has it.
    pub fn function(&self, name: &str) -> Option<&Function> {
        match &self.declared {
            Some((functions, _)) => functions.get(name),
            None => builtin::function(self.release, name),
        }
    }

    /// The names of the parameters of the exported `function`, if the release has it.
    pub fn parameters(&self, function: &str) -> Option<&[String]> {
        Some(&self.function(function)?.parameters)
    }

    /// The names of the exported functions, sorted.
    pub fn functions(&self) -> Vec<&str> {
        match &self.declared {
            Some((functions, _)) => functions.keys().map(String::as_str).collect(),
            None => builtin::functions(self.release).collect(),
        }
    }

    /// The type that is spelt `name`. `void` is none.
    pub fn ty(&self, name: &str) -> Option<Type> {
        match &self.declared {
            Some((_, types)) => types.get(name).cloned().or_else(|| Type::primitive(name)),
            None => builtin::ty(self.release, name),
        }
    }

    /// What the `stype` of the struct `ty` holds, if it has one.
    pub fn structure_type(&self, ty: &Type) -> Option<Constant> {
        let name = ty.name.strip_prefix("ur_")?.strip_suffix("_t")?;
        let stypes = self.ty("ur_structure_type_t")?;
        let Kind::Enum(all) = &*stypes.kind else { return None };
        all.iter().find(|constant| constant.name.eq_ignore_ascii_case(name)).cloned()
    }

    /// What this release calls `value` of the enum or flag type `ty`.
    pub fn constant(&self, ty: &str, value: u32) -> Option<String> {
        let ty = self.ty(ty)?;
        let (Kind::Enum(all) | Kind::Flags(all)) = &*ty.kind else { return None };
        all.iter().find(|constant| constant.value == value).map(|constant| constant.name.clone())
    }

    /// The types that a header declares.
    pub fn declared_types(&self) -> impl Iterator<Item = &Type> {
        self.declared.iter().flat_map(|(_, types)| types.values())
    }

    /// How many enumerators and signatures only one of this table and `release` has.
    fn distance(&self, release: Release) -> usize {
        let queries = builtin::enumerators(release).map(|(getter, number, symbol)| {
            self.numbered(getter, number).is_some_and(|query| query.symbol == symbol)
        });
        let functions = builtin::functions(release).map(|name| {
            self.parameters(name) == builtin::function(release, name).map(|own| &*own.parameters)
        });
        let own = self.queries.len() + self.functions().len();
        queries
            .chain(functions)
            .fold(own, |apart, shared| if shared { apart - 1 } else { apart + 1 })
    }
}
