//! The keys of `explore`.

use std::time::Duration;

use crate::record::Section;
use crate::scenario::define::*;
use crate::scenario::values::{package_key, positive_duration};

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);

define! {
    #[derive(PartialEq)]
    pub struct Explore {
        /// A key of `packages`, which must be a chart.
        package: String = key("package", chart_key()).required(),
        /// An older version of the chart, which gets the same values. A fault that it lacks is an error.
        against: Option<String> = key("against", chart_key()),
        /// How much to try, as the time that this may take. It stands in for the step's `timeout`. Default: 60s.
        budget: Duration = key("budget", positive_duration()).or(DEFAULT_BUDGET),
        /// With false, only the package's own values are tried, to find those that change nothing. Default: true.
        options: bool = flag("options", true),
    }
}

impl Explore {
    pub fn new(package: &str) -> Self {
        Self {
            package: package.into(),
            against: None,
            budget: DEFAULT_BUDGET,
            options: true,
        }
    }

    pub(super) fn format() -> Format<Self> {
        let keys = Self::keys().then(Self::validate);
        keys.in_map_or_short("`explore`")
    }

    fn validate(&mut self, fields: &Fields, context: &mut Context) -> Result<()> {
        if self.against.as_ref() == Some(&self.package) {
            fields.refuse("against", "must name another package: the older version")?;
        }
        if context.section == Section::Setup {
            let why =
                "`explore` prepares nothing, so it cannot be in `setup`; move this step to `steps`";
            return Err(fields.node.error(why));
        }
        Ok(())
    }
}

fn chart_key() -> Format<String> {
    package_key().wrap(|node, context, read| match read(node, context)? {
        key if context.packages[&key].is_chart => Ok(key),
        key => Err(node.error(format!(
            "`explore` is only for a chart, and `{key}` is not one"
        ))),
    })
}
