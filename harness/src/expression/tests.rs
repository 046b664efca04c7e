use serde_json::json;

use super::*;

fn evaluate(source: &str) -> Result<bool, String> {
    let object = json!({
        "name": "web-12", "replicas": 1, "paused": true, "port": 80, "memory": "1Gi",
        "sizes": [1, 2, 2, 3], "none": null,
    });
    let expression = Expression::parse(source)?.over_self()?;
    expression.evaluate(&object).map_err(|e| e.to_string())
}

#[test]
fn the_functions_of_validation_rules_are_there() {
    for source in [
        "self.name.upperAscii() == 'WEB-12' && self.name.split('-') == ['web', '12']",
        "self.name.replace('web', ' a').trim().substring(0, 2) == 'a-' && self.name.indexOf('b') == 2",
        "'%s:%d'.format([self.name, self.port]) == 'web-12:80' && [self.name, 'a'].join('/') == 'web-12/a'",
        "self.sizes.isSorted() && !self.sizes.reverse().isSorted()",
        "self.sizes.sum() == 8 && self.sizes.min() == 1 && self.sizes.max() == 3",
        "self.sizes.indexOf(2) == 1 && self.sizes.lastIndexOf(2) == 2 && self.sizes.indexOf(9) == -1",
        "self.sizes.distinct().sortBy(n, -n) == [3, 2, 1]",
        "sets.contains(self.sizes, [3, 1]) && !sets.contains(self.sizes, [4])",
        "sets.equivalent(self.sizes, [3, 2, 1]) && !sets.intersects(self.sizes, [4])",
        "self.name.find('[0-9]+') == '12' && self.name.find('x') == ''",
        "self.name.findAll('[0-9]') == ['1', '2'] && self.name.findAll('[0-9]', 1) == ['1']",
        "quantity(self.memory) == quantity('1024Mi') && quantity(self.memory) != quantity('1G')",
        "isQuantity(self.memory) && !isQuantity(self.name) && quantity(self.memory).sign() == 1",
        "quantity(self.memory).isGreaterThan(quantity('1G')) && quantity('1G').isLessThan(quantity(self.memory))",
        "quantity(self.memory).add(1).sub(quantity('1Gi')).compareTo(quantity('1000m')) == 0",
        "quantity(self.memory).asInteger() == 1073741824 && !quantity('1m').isInteger()",
        "quantity(self.replicas).asApproximateFloat() == 1.0 && self.?missing.orValue(2) == 2",
        "semver('v1.10.0').isGreaterThan(semver('1.9')) && semver('1.34.3', true).minor() != self.port",
        "semver('2.0.0-rc.1').compareTo(semver('2')) == -1 && semver('1.2.3+a') == semver('v1.2.3') && !isSemver(self.name)",
    ] {
        assert_eq!(evaluate(source), Ok(true), "{source}");
    }
}

#[test]
fn a_function_that_cannot_answer_fails() {
    for source in [
        "quantity(self.name).sign() != 5",
        "quantity('1m').asInteger() != self.port",
        "self.sizes.filter(n, n > 9).min() != 5",
        "self.name.find('(') != 'a'",
        "semver(self.name).major() != 5",
    ] {
        assert!(evaluate(source).is_err(), "{source}");
    }
}

#[test]
fn quotes_do_not_make_a_value_differ_from_itself() {
    for source in [
        "self.replicas != '1'",
        "'true' != self.paused",
        "self.sizes.all(n, n != '3')",
    ] {
        assert!(evaluate(source).unwrap_err().contains("quotes"), "{source}");
    }
    let sound = "self.port != 'http' && self.name != null && type(self.port) != string";
    assert_eq!(evaluate(sound), Ok(true));
    assert_eq!(
        evaluate("self.replicas != 1.0 || self.none != null"),
        Ok(false)
    );
}
