"""Writes the test workbooks with two writers that are independent of Linkfold. Run it in this directory."""
import datetime

import openpyxl
import xlsxwriter

# The same table as campaign.csv, in the 1904 date system.
book = xlsxwriter.Workbook("campaign.xlsx", {"date_1904": True})
shown = lambda code: book.add_format({"num_format": code})
book.add_worksheet("Read me").write("A1", "Fill in the next sheet.")
sheet = book.add_worksheet("Autumn")
sheet.merge_range("B1:E1", "Autumn links", book.add_format({"bold": True}))
sheet.write_row("B3", ["URL", "Code", "Title", "Expires", "Clicks", "Forward query", "Discount"])
sheet.write_url("B4", "https://example.com/a?x=1&y=2#top", string="Our offer")
sheet.write_number("C4", 7, shown("000"))
sheet.write_rich_string("D4", "Big ", book.add_format({"bold": True}), "sale", " – café")
sheet.write_datetime("E4", datetime.date(2090, 3, 4), shown("d/m/yy"))
sheet.write_number("F4", 1200, shown('#,##0.00 "clicks"'))
sheet.write_boolean("G4", True)
sheet.write_number("H4", 0.15, shown("0%"))
sheet.write_formula("B6", '=HYPERLINK("https://example.com/b?c="&C6,"Open")', None, "Open")
sheet.write_number("C6", 123456789012)
sheet.write_formula("D6", '="Mail "&2', None, "Mail 2")
sheet.write_datetime("E6", datetime.datetime(2090, 7, 1, 9, 30), shown("mmm yyyy"))
sheet.write_formula("F6", "=40+2", None, 42)
sheet.write_boolean("G6", False)
sheet.write_formula("H6", "=1/0", None, "#DIV/0!")
sheet.write_row("B7", ["https://example.com/c", "1E5", "'=as typed _x0041_"])
sheet.write_datetime("E7", datetime.datetime(2090, 1, 2), shown(22))
sheet.set_row(6, None, None, {"hidden": True})
sheet.write_formula("B8", "=NA()", None, "#N/A")
book.add_worksheet("Winter").write_column("A1", ["url", "https://example.com/winter"])
book.close()

# This writer saves no results of formulas.
book = openpyxl.Workbook()
sheet = book.active
sheet.append(["Name", "Page", "Created"])
sheet.append(["r1", "Home", datetime.datetime(2024, 2, 1, 8, 0)])
sheet["B2"].hyperlink = "https://example.com/home"
sheet.append(["r2", '=HYPERLINK("https://example.com/two", "Two")', datetime.date(2024, 2, 1)])
sheet.append(["r3", '="https://example.com/"&A4'])
book.save("uncalculated.xlsx")
