//! Tables as people save them are read as they are meant, or refused with the cause.

use dp_engine::Random;
use dp_engine::cli::{Input, Plugin};
use dp_problems::dtw::Dtw;
use dp_problems::segment::Segment;

/// The names and values of flags that are written as on the command line.
fn flags(words: &str) -> Vec<(&str, &str)> {
    let flags = words.split("--").skip(1).map(str::trim);
    flags.map(|flag| flag.split_once(' ').unwrap_or((flag, ""))).collect()
}

/// The points of each series of `text`, as `dtw --query` reads them, with ` / ` between series.
fn read(words: &str, text: &str) -> Result<String, String> {
    let flags = flags(words);
    let column = flags.iter().find(|flag| flag.0 == "column").map_or("x", |flag| flag.1);
    let query = match column.parse::<usize>() {
        Ok(number) => "0;".repeat(number),
        Err(_) => format!("{column}\n0"),
    };
    let mut reader = Dtw::READ_QUERY.unwrap()(&mut Input::new(&query).with_flags(&flags)).unwrap();
    let (mut input, mut all) = (Input::new(text), Vec::new());
    while all.is_empty() || !Dtw::at_end(&mut input).unwrap() {
        let pair = reader.read(&mut input).map_err(|error| error.to_string())?.instance;
        all.push(Vec::from_iter((0..).map_while(|place| pair.element(0, place))).join(" "));
    }
    Ok(all.join(" / "))
}

#[test]
fn each_form_of_one_series_gives_its_points() {
    for (flags, text) in [
        ("", "1.5 -2 1200"),
        ("", "sales,1.5,-2,1200,NaN,,"),
        ("", "a,b,c\n1.5, −2, 1.2e3\n"),
        ("", "1,5;-2;1.200"),
        ("", "1,5\t-2\t1\u{a0}200"),
        ("", "\"1,5\",\"-2\",\"1 200\""),
        ("--decimal comma", "1,5 -2 1200"),
        ("--decimal comma", "Umsatz\n1,5\n-2\n1200,0"),
        ("", "[1.5,-2,1200]"),
        ("", "[\n  1.5,\n  -2,\n  1200\n]\n"),
        ("", "[   1.5   -2.\n 1200. ]"),
        ("", "array([ 1.5, -2. ,\n       1200. ])"),
        ("--column x", "1.5 -2 1200"),
        ("", "Country,Code,2010,2000,1990\nChad,TCD,1.5,-2,1200"),
        ("", "[[1.5],\n [-2],\n [1200]]"),
        ("", "\u{feff}1.5\r\n\r\n-2\r\n\r\n1200\r\n\r\n\u{1a}"),
        ("", "Sales 2024\n\n% change\n\t1.5\n# a note, with 2 commas,\n-2\n1'200\n"),
        ("", "2024 sales\n[kg]\n1.5\n-2\n1200"),
        ("", "#VALUE\n1.5\n#TODO check\n-2\n1200"),
        ("", "\"Level\n(m)\"\n1.5\n-2\n\"1,200\""),
        ("", "Report,\n,\ndate,sales\n,-\n2024-01-13,1.5\n\n2024-01-14,-2\n2024-01-15,1200\n,\n"),
        ("", "sep=;\nTag;Umsatz;\n13.01.2024;1,5;\n14.01.2024;-2;gut, \"neu\"\n15.01.2024;1.200;"),
        ("", "Station,1234\nHeight,51\nday,t\n13 Jan 2024,1.5\n14 Jan 2024,-2\n15 Jan 2024,1200"),
        ("", "date,2019\n\"Jan 1, 2024\", 1.5\n\"Jan 2, 2024\", -2\n\"Jan 3, 2024\", 1200"),
        ("", "2024-01-13 10:00  1.5\n2024-01-13 11:00  -2\n2024-01-13 12:00  1200\n"),
        ("", "```csv\n13 Mai 2024,1.5\n2. Okt 2024,-2\n3 déc. 2024,1200\n```"),
        ("--column x", "t,x\n-,-\n0,1.5\n1,-2\n2,1200"),
        ("", "Class 5\nname\tscore\nAda L\t1.5\nBo\t-2\nCy; D\t1200\n"),
        ("", "1.5,Jan-24,\"a\nb\"\n-2,Feb-24\n1200,Mar-24,ok; 1\n"),
        ("--column FLOW", "year,flow,rain\n1871,1.5,\n1872,-2,n/a\n1873,1200,3\n"),
        ("--column 2", "0,1.5\n1,-2\n2,1200\n"),
        ("--column 2", ",0\n0,1.5\n1,-2\n2,1200\n"),
        ("--column y", "# t y\n0 1.5\n1 -2\n2 1200\n"),
        ("--column 2020", "town,2019,2020\nA,1,1.5\nB,1,-2\nC,1,1200\n"),
        ("--column PM 2.5", "PM 2.5\n1.5\n-2\n1200\n"),
        ("--rows", "1.5\n-2\n1200\n"),
    ] {
        assert_eq!(read(flags, text).as_deref(), Ok("1.5 -2 1200"), "{text:?}");
    }
}

#[test]
fn each_row_may_be_a_series() {
    for (flags, text, expected) in [
        ("", "1,2\n3,4", "1 2 / 3 4"),
        ("", "1 2 3\n4;5,5;6\n7\t8\t9", "1 2 3 / 4 5.5 6 / 7 8 9"),
        ("", "5\n1 2\n1\t2\t3\t4\t5\tnan\n", "5 / 1 2 / 1 2 3 4 5"),
        ("", "id,x,y,z,class\na,1,2,NaN,up\n1b,3,4,5,down", "1 2 / 3 4 5"),
        ("", "land,1960,1961\nA,1,2\nB,3,4", "1 2 / 3 4"),
        ("", "Sensor 1,1,2\nSensor 2,3,4", "1 2 / 3 4"),
        ("", "[[1, 2], [3, 4]]", "1 2 / 3 4"),
        ("", "[\n [\n  1,\n  2\n ],\n [\n  3\n ]\n]", "1 2 / 3"),
        ("--column born", "name,born,wed\nAda,1990,1991\nBo,1950,1980", "1990 1950"),
        ("", "# site A, daily\nMon,ok,5.5\nTue,ok,6", "5.5 6"),
        ("--rows", "1,2\n3,4\n5,6", "1 2 / 3 4 / 5 6"),
        ("--decimal point", "1,000,2", "1 0 2"),
        ("--decimal point", "1.250;\"2,500\"", "1.25 2500"),
        ("--decimal comma", "1.250;2,500", "1250 2.5"),
    ] {
        assert_eq!(read(flags, text).as_deref(), Ok(expected), "{text:?}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_cause() {
    for (flags, text, cause) in [
        ("", "t,v\n0,1\n1,3\n2,4", "1 (t), 2 (v); pick one with --column, or pass --rows"),
        ("", "1,5\n2,25\n3,5", "--decimal comma"),
        ("", "Umsatz\n1,5\n2,5", "--decimal comma"),
        ("", "2024-01-13 1,5\n2024-01-14 2,5", "--decimal comma"),
        ("", "Mon 1,234.5\nTue 2,345.5", "thousands"),
        ("", "100,5 200,5 300,5", "--decimal comma"),
        ("", "1,200, 1,250", "thousands"),
        ("", "1 000 2 000", "thousands"),
        ("", "1,234;2,345", "--decimal point or --decimal comma"),
        ("", "950\n1.200\n1.375", "--decimal point or --decimal comma"),
        ("", "Jan;1.125\nFeb;2.375", "--decimal point or --decimal comma"),
        ("", "1,5;2.5", "the decimal mark of this series is the comma"),
        ("", "1\t2\t\t4", "empty cell"),
        ("", "\t2\t3\n1\t2\t3", "line 1: expected a number in place of an empty cell"),
        ("", "1 NaN 3", "only at the end of a row"),
        ("", "[1, null, 3]", "found `null`"),
        ("", "[1, 2, 3", "the list's `]`"),
        ("", "[1] 5 6", "after a list"),
        ("", "1\n2\nNaN", "line 3: expected a number"),
        ("", "1\n2\n\n3", "line 4: expected no blank line"),
        ("", "1\n\n2\n3", "line 3: expected no blank line"),
        ("", "1\n#NV\n3", "line 2: expected a number, found `#NV`"),
        ("", "1\n#ЗНАЧ!\n3", "spreadsheet's error"),
        ("", "#NV;1\n2;3", "found `#NV`"),
        ("", "x\n#N/A\n3\n4", "line 2: expected a number"),
        ("", "x\n?\n3\n4", "line 2: expected a number"),
        ("", "x\nabout 2\n3\n4", "line 2: expected a row like"),
        ("", "x\n2%\n3\n4", "line 2: expected a number"),
        ("", "1\nx\n3\n4", "line 2: expected a number"),
        ("", "d,x\n2024-01-13,\n2024-01-14,3\n2024-01-15,4", "line 2: expected a number in place"),
        ("", "d,x\n2024-01-13,no\n2024-01-14,3\n2024-01-15,4", "line 2: expected a number"),
        ("", "n,x\nAda,\nBo,3\nCy,4", "line 2: expected a number in place"),
        ("", "Ada,1\nBo,x\nCy,4\nDi,5", "line 2: expected a number"),
        ("", "Ada,1\nBo,2\nCy,4\n2024", "line 4"),
        ("", "d,x\n2024-01-13,1\n2024-01-14,3\nInsgesamt,4", "line 4: expected a point"),
        ("", "d,x\n2024-01-13,1\n2024-01-14,3\nTotal 2024,4", "a total is no point"),
        ("", "d,x\n2024-01-13,1\n2024-01-14,3\nSource: ours", "after a `#`"),
        ("", "Data\n0,1\n1,3\n2,4", "pick one with --column"),
        ("", "n,x\nAda,1\nBo,3\nTotal:,4", "a total is no point"),
        ("--column x", "year,x\n1871,1\n1872,3\n,4", "a total is no point"),
        ("", "year,x\n1871,5 tonnes\n1872,6 tonnes\n1873,7 tonnes", "--column"),
        ("", "Jan-24,1,\"a\nFeb-24,2,b\nMar-24,3,c", "closing quote"),
        ("--column x", "d,x\n2024-01-13,1,5\n2024-01-14,2,5", "line 2: expected a row of 2 cells"),
        ("--column 2", "1 2 3\n4 5\n6 7 8", "line 2: expected a row of 3 cells"),
        ("--column z", "x,y\n1,2", "one column named `z`"),
        ("--column x", "x,x\n1,2", "one column named `x`"),
        ("--column 3", "x,y\n1,2", "1 (x), 2 (y)"),
        ("", "x 2 3 4 5 6\n1 2 3 4 5", "line 1: expected a number, found `x`"),
        ("", "1 2 3 4 5\n1 2 3 4 x", "line 2: expected a number, found `x`"),
        ("", "a 1 2 3 4 5\nb 1 2\n7 1 2", "line 3: expected a label"),
        ("", "a: 1, 2, 3\nb: 7, 2, 3", "found `a: 1`"),
        ("", ",a,b\n0,1,2\n1,1,2", "an index"),
        ("--column 1", "Wert\n1,5\n2,25\n4,0", "--decimal comma"),
        ("--column 2", "2020-01-01 1,5\n2020-01-02 2,5", "--decimal comma"),
        ("--column 1", "980\n1,020\n1,100", "line 1"),
        ("", "Month,2020\nJan,1.5\nFeb,2\nMar,4", "if it is a header"),
        ("", "m,v\nJan,..\nFeb,4\nMar,6", "found `..`"),
        ("", "x\n#NV\n2\n4", "spreadsheet's error"),
        ("", "m,v\nJan,1.5\nFeb,2.25\nMar,4\n合計,7.75", "a total is no point"),
        ("", "x =\n 1.0e+03 *\n 1.5 2.25 4", "line 2"),
        ("", "date,sales\n", "expected a number"),
    ] {
        let outcome = read(flags, text);
        assert!(
            outcome.as_ref().is_err_and(|error| error.contains(cause)),
            "{text:?}: {outcome:?}"
        );
    }
}

/// A table has a title or none, a header or none, labels on either side, and any separator and mark.
/// With one of its values spoilt, it is refused.
#[test]
fn a_random_table_gives_its_column_unless_a_value_is_spoilt() {
    for seed in 0..3000 {
        let random = &mut Random::new(seed);
        let (separator, mark) =
            random.pick(&[(",", "."), (";", ","), ("\t", ","), (" ", "."), (", ", ".")]);
        let quote = random.pick(&["", "", "\""]);
        let label: fn(usize) -> String = random.pick(&[
            |row| format!("2024-01-{:02}", row + 1),
            |row| format!("{}/2/24", row + 1),
            |row| format!("site{row}"),
        ]);
        let order = random.pick(&[&[1][..], &[0, 1], &[1, 0], &[0, 1, 2]]);
        let line = |cells: [&str; 3]| {
            let cells =
                Vec::from_iter(order.iter().map(|&at| format!("{quote}{}{quote}", cells[at])));
            cells.join(separator) + "\n"
        };
        let top = random
            .pick(&["", "Monthly report\n", "Table 7 of 9\n\n", "# made in 2024\n"])
            .to_owned()
            + &line(["when", "level", "note"]);
        let points = Vec::from_iter((0..random.number(3..=9)).map(|_| random.number(-9999..=9999)));
        let points = Vec::from_iter(points.iter().map(|&point| dp_engine::cli::decimal(point, 2)));
        let table = |spoilt: Option<(usize, &str)>| {
            let rows = points.iter().enumerate().map(|(row, point)| match spoilt {
                Some((at, fault)) if at == row => line([&label(row), fault, "ok"]),
                _ => line([&label(row), &point.replace('.', mark), "ok"]),
            });
            top.clone() + &String::from_iter(rows)
        };
        let flags = if order.len() == 1 && mark == "," { "--decimal comma" } else { "" };
        assert_eq!(read(flags, &table(None)), Ok(points.join(" ")), "{}", table(None));
        let at = random.number(0..=points.len() as i64 - 1) as usize;
        let spoilt = table(Some((at, random.pick(&["NaN", "#WERT!", "n/a", "12%", "?", "1..5"]))));
        assert!(read(flags, &spoilt).is_err(), "{spoilt}");
    }
}

#[test]
fn segment_takes_no_table_of_several_series() {
    let read = |text| Segment::read(&mut Input::new(text).with_flags(&[("segments", "1")]));
    let error = read("a,b,c,d,e\n1,2,3,4,5\n1,2,3,4,5").unwrap_err().to_string();
    assert!(
        error.ends_with("1 (a), 2 (b), 3 (c), 4 (d), 5 (e); pick one with --column"),
        "{error}"
    );
}
