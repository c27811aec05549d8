"""Importing, deleting and backing up, in a real browser."""

from lessons.samples import GUARANI, HEADER, table
from playwright.sync_api import expect
from web.browsing import PHONE, download, picture, press
from web.serving import NEW

import mboe
from mboe.web.cards import keys_of


def preview(app, rows, header=HEADER, **options):
    page = app.open("add", **options)
    page.get_by_label("Spreadsheet").set_input_files(table(app.folder, rows, "copy (2).xlsx", header))
    press(page, "Import a spreadsheet")
    expect(page.get_by_text("Nothing has changed yet")).to_be_visible()
    return page


def test_an_import_is_previewed_applied_as_ticked_and_undone(app):
    before = [(entry.source, entry.status, entry.answers) for entry in app.course.entries()]
    rows = [list(row) for row in [*GUARANI[:14], *NEW, ["Che ake", "negativo", "Che ndakéi"]]]
    rows[0][2] = rows[1][2] = ""
    rows[6] = [cell.replace("karu", "karú") for cell in rows[6]]
    rows[14][2] = "Ha'e opuka ko'ápe"
    page = preview(app, [[*row, "Ana"] for row in rows[:1]] + rows[1:], [*HEADER, "Hablante"], **PHONE)
    expect(page.locator(".warning")).to_contain_text("“Hablante”")
    assert page.locator(".differences summary strong").all_text_contents() == [
        "For you to decide (2)",
        "Probably the same sentence, respelled (1)",
        "Changed (2)",
        "New (1)",
        "Missing from the file (1)",
    ]
    assert page.locator("#conflict :checked, #missing :checked").count() == 0
    picture(page, "preview")
    page.locator("#conflict [name=chosen]").first.check()
    page.locator("#missing [name=chosen]").check()
    press(page, "Import what is ticked")
    expect(page.locator(".notice")).to_contain_text("Answers taken out of the lessons: 2.")
    entries = app.course.entries()
    assert [entries[n].status for n in (0, 1, 14, 15, 18)] == [
        "pending",
        "given",
        "rejected",
        "given",
        "given",
    ]
    assert (len(entries), entries[6].answers, entries[18].change) == (19, (rows[6][2],), ("TYPE:NEG",))

    press(page, "Undo the import")
    expect(page.locator(".notice")).to_contain_text("undone")
    assert [(entry.source, entry.status, entry.answers) for entry in app.course.entries()] == before


def test_later_and_unrelated_tables_do_what_a_teacher_expects(app):
    course = mboe.create_course(app.folder / "b.mboe", lang="gn", learner="edit-tree")
    page = app.open("add", course)

    def upload(rows, name="Libro1.xlsx", tick=None):
        """Confirm the preview by keyboard, and return the answers that are then ready."""
        page.goto(app.address("add", course))
        page.get_by_label("Spreadsheet").set_input_files(table(app.folder, rows, name))
        page.get_by_role("button", name="Import a spreadsheet").press("Enter")
        if tick:
            page.locator(tick).check()
        page.get_by_role("button", name="Import what is ticked").press("Enter")
        page.wait_for_url("**/review*")
        return [answer for entry in course.entries() for answer in entry.answers]

    first, second = GUARANI[::2], [["Oke", "TYPE:NEG", "Ndokéi"]]
    answers = [row[2] for row in first]
    typos = [[cell.replace("ysyrý", "ysyry") for cell in row] for row in first]
    upload([*typos[:4], *([*row[:2], ""] for row in typos[4:])])
    assert upload(typos[4:], "speaker.xlsx") == [row[2] for row in typos]
    assert (upload(first), course.counts().total()) == (answers, 8)
    assert upload(second) == upload(first) == [*answers, "Ndokéi"]
    without_one = [[*first[0][:2], ""], *first[1:]]
    assert upload(without_one, "copy.xlsx", "#conflict [name=chosen]") == [*answers[1:], "Ndokéi"]


def test_the_wrong_file_can_be_taken_back_later(app):
    page = preview(app, [[f"Oke {n}", "A", ""] for n in range(480)])
    press(page, "Import what is ticked")
    expect(page.locator("[data-total=all]")).to_have_text("498")
    press(page, "Manage", "link")
    picture(page, "manage")
    page.get_by_role("button", name="Undo the import").first.click()
    expect(page.locator("[data-total=all]")).to_have_text("18")


def test_rows_are_deleted_one_some_or_all_that_were_found(app):
    page = app.review()
    page.locator("#entry-16 .editor > summary").click()
    press(page, "Delete this row", "link")
    expect(page.locator(".rows li")).to_contain_text(["Che apuka"])
    press(page, "Delete for good")
    expect(page.locator("[data-total=all]")).to_have_text("17")
    for box in page.get_by_label("Select this row").all():
        box.check()
    picture(page, "selection")
    press(page, "Delete the ticked rows")
    press(page, "Delete for good")
    expect(page.locator("[data-total=all]")).to_have_text("15")
    page.goto(app.address("review?show=all&search=karu"))
    page.get_by_label("Select this row").first.check()
    press(page, "Delete all that were found")
    press(page, "Delete for good")
    expect(page.locator(".notice")).to_contain_text("Rows deleted: 5.")
    assert app.course.counts().total() == 10
    assert not [word for word in (b"karu", b"puka", b"jeroky") if word in app.course.path.read_bytes()]


def test_a_course_is_renamed_copied_backed_up_deleted_and_opened_again(app):
    entries = app.course.entries()
    page = app.open("manage")
    page.get_by_label("Name of the course").fill("Ñe'ẽ 2")
    press(page, "Rename")
    expect(page.locator("h1")).to_contain_text("Ñe'ẽ 2")
    backup = download(page, page.get_by_role("link", name="Download a backup"))
    page.get_by_role("button", name="Make a copy").dblclick()
    expect(page.locator("h1")).to_contain_text("Ñe'ẽ 2 (copy)")

    page.goto(app.address("manage"))
    page.get_by_text("Delete this course").click()
    press(page, "Delete for good")
    expect(page.locator(".course")).to_have_count(1)
    page.get_by_text("Open a backup").click()
    contents = {
        "name": "verbos.mboe",
        "mimeType": "application/octet-stream",
        "buffer": backup.path().read_bytes(),
    }
    page.get_by_label("Course file").set_input_files(contents)
    press(page, "Open")
    expect(page.locator("[data-total=all]")).to_have_text("18")
    copy, restored = map(mboe.open_course, sorted(app.folder.glob("*.mboe")))
    assert (copy.entries(), restored.entries()) == (entries, entries)
    assert copy.id != restored.id == app.course.id


def test_a_teacher_names_her_letters_and_gets_keys_for_them(app):
    page = app.open("manage", **PHONE)
    page.get_by_label("Special letters").fill(": ɨ")
    press(page, "Save the letters")
    expect(page.locator(".notice")).to_contain_text("The letters are saved.")
    expect(page.get_by_label("Special letters")).to_have_value(": ɨ")
    picture(page, "letters")
    assert {":", "ɨ"} <= set(keys_of(mboe.open_course(app.course.path)))
